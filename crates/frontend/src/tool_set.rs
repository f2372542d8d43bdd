//! Shorter lists of tools, for hosts that take only so many. A set decides what is listed, and
//! nothing else: every tool can still be called.

use axum::http::Uri;
use clap::ValueEnum;

use crate::words::clipped;

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum ToolSet {
    All,
    /// At most 40 tools and 25 kB
    Core,
    /// At most 100, for OpenStudio models
    Osm,
    /// At most 100, for EnergyPlus files
    Idf,
}

const CORE: &str = "recommend_tools call_tool list_skills get_skill \
    run_simulation get_run_status list_runs cancel_run \
    extract_summary_metrics extract_end_use_breakdown extract_hvac_sizing query_timeseries \
    compare_runs diagnose_run run_qaqc_checks \
    load_model save_model undo_change list_objects add_object update_object update_objects \
    delete_object describe_object_type validate_model \
    create_new_building get_building_info change_building_location add_baseline_system \
    list_common_measures apply_measure view_model generate_results_report \
    list_files list_weather_files";

/// Beside the core, in both larger sets.
const ANY_MODEL: &str = "get_run_logs extract_simulation_errors extract_component_sizing \
    analyze_peak_loads list_output_variables export_timeseries query_simulation_table \
    get_change_log search_objects get_object_fields rename_object \
    get_model_summary list_spaces list_thermal_zones list_surfaces list_space_loads \
    get_construction_details get_schedule_details get_weather_info search_weather_stations \
    download_weather_file set_run_period add_output_variable add_output_meter \
    list_air_loops get_air_loop_details list_plant_loops get_plant_loop_details \
    get_component_properties set_component_properties adjust_thermostat_setpoints \
    list_measure_arguments run_study get_study view_hvac plot_results \
    read_file request_upload request_download";

const OSM: &str = "create_bar_building create_typical_building assign_space_type import_gbxml \
    create_space_from_floor_print create_thermal_zone match_surfaces set_window_to_wall_ratio \
    create_standard_opaque_material create_window_construction add_layer_to_construction \
    assign_construction_to_surface create_schedule_ruleset create_people_definition \
    create_lights_definition create_electric_equipment set_zone_thermostat \
    apply_code_efficiencies add_doas_system add_vrf_system replace_air_terminals \
    enable_ideal_air_loads search_api create_measure test_measure";

const IDF: &str = "new_model migrate_model convert_osm_to_idf diff_models list_models open_model \
    batch_add_objects duplicate_object remove_object remove_objects check_model_integrity \
    get_zone_properties list_object_types search_schema get_available_references search_docs \
    get_doc_section list_materials set_simulation_control list_simulation_reports \
    view_geometry view_schedules view_simulation_report";

impl ToolSet {
    pub fn has(self, tool: &str) -> bool {
        let lists: &[&str] = match self {
            Self::All => return tool != "call_tool",
            Self::Core => &[CORE],
            Self::Osm => &[CORE, ANY_MODEL, OSM],
            Self::Idf => &[CORE, ANY_MODEL, IDF],
        };
        lists.iter().flat_map(|names| names.split(' ')).any(|name| name == tool)
    }

    /// The one that an address such as `/mcp?tools=core` asks for.
    pub fn in_url(url: &Uri) -> Result<Option<Self>, String> {
        let mut pairs = url::form_urlencoded::parse(url.query().unwrap_or_default().as_bytes());
        let Some((_, name)) = pairs.find(|(key, _)| key == "tools") else { return Ok(None) };
        Self::from_str(&name, true).map(Some).map_err(|_| {
            format!(
                "The address asks for the tools {:?}. The sets are all, core, osm and idf.",
                clipped(&name, 40)
            )
        })
    }
}
