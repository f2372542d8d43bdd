//! Which system each zone gets.

use bem_document::units::SQUARE_FOOT;
use bem_hvac::equipment::{Cooling, Heating};
use bem_hvac::prescriptive::{Chillers, Coils, Heat, Reheat};

use super::catalog::{Choice, System, chilled, dx};
use crate::BuildingType::{self, *};
use crate::Context;
use crate::programme::{Conditioning, Place, Share};

/// Where Table G3.1.1-3 goes from single-zone units to packaged VAV, and from that to chillers.
const LARGEST_FOR_SINGLE_ZONES_M2: f64 = 25_000.0 * SQUARE_FOOT;
const LARGEST_FOR_PACKAGED_M2: f64 = 150_000.0 * SQUARE_FOOT;
/// A type whose prototype has chillers keeps them down to half of that.
const LEAST_FOR_CHILLERS_M2: f64 = LARGEST_FOR_PACKAGED_M2 / 2.0;
/// Between the secondary school's air-cooled chiller and the hospital's water-cooled ones.
const LEAST_FOR_TOWERS_M2: f64 = 225_000.0 * SQUARE_FOOT;

#[derive(Clone, Copy)]
pub struct Plan {
    building_type: BuildingType,
    pub is_inferred: bool,
    /// That of the zones that need none of their own.
    main: System,
    pub heating: Heating,
    pub cooling: Cooling,
    pub chillers: Chillers,
}

impl Plan {
    pub fn new(context: &Context, choice: Choice, floor_area_m2: f64) -> Self {
        let (building_type, heating) =
            (context.building_type, choice.heating.unwrap_or(context.heating));
        let has_towers = floor_area_m2 >= LEAST_FOR_TOWERS_M2;
        let by_size = if has_towers { Chillers::WaterCooled } else { Chillers::AirCooled };
        let main = match choice.system.unwrap_or_else(|| usual(building_type, floor_area_m2)) {
            // Nobody would make hot water of electricity where a coil will do.
            System::Multizone(coils, reheat) if heating == Heating::Electricity => {
                System::Multizone(Coils { heat: Heat::Electric, ..coils }, reheat)
            }
            System::TerminalUnit(coils)
                if heating == Heating::Electricity && coils == dx(Heat::Water) =>
            {
                System::TerminalUnit(dx(Heat::Electric))
            }
            system => system,
        };
        Self {
            building_type,
            is_inferred: choice.system.is_none(),
            main,
            heating,
            cooling: choice.cooling.unwrap_or(context.cooling),
            chillers: choice.chillers.unwrap_or(by_size),
        }
    }

    /// With the coils that the fuels make of it.
    pub fn system_for(&self, share: &Share) -> System {
        let with_fuels = |coils: Coils| coils.with(self.heating, self.cooling);
        match self.wanted_for(share) {
            System::SingleZone(coils) => System::SingleZone(with_fuels(coils)),
            System::TerminalUnit(coils) => System::TerminalUnit(with_fuels(coils)),
            System::Multizone(coils, reheat) => System::Multizone(with_fuels(coils), reheat),
            System::Heater(heat) => System::Heater(with_fuels(dx(heat)).heat),
            system => system,
        }
    }

    /// Whether each storey has an air handler of its own.
    pub fn goes_by_storey(&self) -> bool {
        !matches!(self.building_type, Hospital | Outpatient | SmallHotel | LargeHotel)
    }

    fn wanted_for(&self, share: &Share) -> System {
        let is = |types: &[BuildingType]| self.is_inferred && types.contains(&self.building_type);
        let is_guest_room =
            matches!(share.conditioning, Conditioning::GuestRoom | Conditioning::VacantRoom);
        let is_a_hall = share.is_dining || ["Gym", "Auditorium"].contains(&share.space_type);
        match (share.conditioning, self.main) {
            (_, System::IdealAir) => System::IdealAir,
            (Conditioning::HeatedOnly, _) if is(&[SmallHotel]) => System::Heater(Heat::Electric),
            (Conditioning::HeatedOnly, _) => System::Heater(self.direct_heat()),
            (Conditioning::DataCenter, _) => System::SingleZone(dx(Heat::Electric)),
            (Conditioning::Kitchen, System::Multizone(coils, _)) if is(&[Hospital, LargeHotel]) => {
                System::SingleZone(coils)
            }
            // A heat pump is no match for a kitchen's make-up air.
            (Conditioning::Kitchen, _) => System::SingleZone(dx(Heat::Fuel)),
            _ if is(&[SmallHotel]) && (is_guest_room || share.place == Place::Core) => {
                System::TerminalUnit(dx(Heat::Electric))
            }
            _ if is(&[LargeHotel]) && is_guest_room => System::FanCoil,
            _ if is(&[PrimarySchool, SecondarySchool]) && is_a_hall => self.rooftop(),
            (_, System::SingleZone(coils)) if self.is_inferred && coils == dx(Heat::Fuel) => {
                self.rooftop()
            }
            _ => self.main,
        }
    }

    /// An all-electric building's is a heat pump.
    fn rooftop(&self) -> System {
        let is_electric = self.heating == Heating::Electricity;
        System::SingleZone(dx(if is_electric { Heat::HeatPump } else { Heat::Fuel }))
    }

    /// From the boilers, if the main system has any.
    fn direct_heat(&self) -> Heat {
        match self.main {
            System::SingleZone(coils)
            | System::TerminalUnit(coils)
            | System::Multizone(coils, _)
                if coils.heat == Heat::Water =>
            {
                Heat::Water
            }
            System::FanCoil => Heat::Water,
            _ => Heat::Fuel,
        }
    }
}

/// The prototype's main system, or the next in kind at a size that it would not be built at.
fn usual(building_type: BuildingType, floor_area_m2: f64) -> System {
    let with_boilers = |is_chilled| {
        let coils = if is_chilled { chilled(Heat::Water) } else { dx(Heat::Water) };
        System::Multizone(coils, Reheat::Coils)
    };
    let is_large = floor_area_m2 > LARGEST_FOR_PACKAGED_M2;
    match building_type {
        SmallOffice if floor_area_m2 < LARGEST_FOR_SINGLE_ZONES_M2 => {
            System::SingleZone(dx(Heat::HeatPump))
        }
        SmallOffice | MediumOffice if !is_large => System::Multizone(dx(Heat::Fuel), Reheat::Coils),
        SmallOffice | MediumOffice | Outpatient | PrimarySchool => with_boilers(is_large),
        LargeOffice | Hospital | SecondarySchool => {
            with_boilers(floor_area_m2 >= LEAST_FOR_CHILLERS_M2)
        }
        // Its fan coils need a chiller at any size.
        LargeHotel => with_boilers(true),
        HighriseApartment => System::SingleZone(dx(Heat::WaterSource)),
        SmallHotel
        | Warehouse
        | RetailStandalone
        | RetailStripmall
        | QuickServiceRestaurant
        | FullServiceRestaurant
        | MidriseApartment
        | SuperMarket => System::SingleZone(dx(Heat::Fuel)),
    }
}
