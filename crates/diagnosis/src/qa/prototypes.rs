//! Annual site energy of PNNL's 90.1-2013 prototype buildings, in MJ/m2.
//!
//! The figures are those of `legacy_idf_results.csv` in NREL's openstudio-standards, over the floor
//! areas of the prototype models. The large office is left out, as its data centre uses more than
//! all the rest of it.

/// [`USES`] and then all others, in climate zones 1A, 4A and 7.
pub type Prototype = [[u16; 7]; 3];

/// Each with the engine's end uses that it sums.
pub const USES: [(&str, &[&str]); 6] = [
    ("heating", &["Heating"]),
    ("cooling", &["Cooling", "Heat Rejection"]),
    ("lighting", &["Interior Lighting"]),
    ("equipment", &["Interior Equipment"]),
    ("fans and pumps", &["Fans", "Pumps"]),
    ("hot water", &["Water Systems"]),
];

pub const OFFICE: &[Prototype] = &[
    // Small office
    [[0, 69, 87, 94, 37, 35, 24], [15, 30, 86, 94, 37, 35, 24], [72, 15, 84, 94, 39, 35, 24]],
    // Medium office
    [[1, 135, 66, 151, 18, 12, 24], [52, 56, 66, 151, 16, 15, 24], [163, 24, 66, 151, 18, 18, 26]],
];

pub const RETAIL: &[Prototype] = &[
    // Stand-alone retail
    [[2, 166, 153, 85, 53, 37, 38], [105, 57, 160, 85, 83, 41, 32], [222, 17, 174, 85, 80, 44, 31]],
    // Strip mall
    [[3, 164, 232, 61, 48, 28, 34], [155, 55, 232, 61, 70, 30, 34], [415, 17, 232, 61, 70, 32, 34]],
];

pub const SCHOOL: &[Prototype] = &[
    // Primary school
    [
        [2, 146, 103, 219, 38, 17, 39],
        [41, 60, 101, 219, 32, 21, 31],
        [106, 25, 98, 219, 31, 24, 33],
    ],
    // Secondary school
    [[1, 178, 93, 150, 43, 26, 34], [35, 73, 95, 150, 39, 33, 28], [91, 29, 90, 150, 38, 38, 30]],
];

pub const APARTMENT: &[Prototype] = &[
    // Mid-rise apartment
    [
        [0, 106, 35, 163, 68, 96, 13],
        [65, 38, 35, 163, 65, 126, 13],
        [206, 14, 35, 163, 62, 149, 13],
    ],
    // High-rise apartment
    [
        [0, 139, 34, 144, 71, 104, 23],
        [74, 53, 34, 144, 80, 141, 23],
        [225, 21, 34, 144, 83, 171, 23],
    ],
];

pub const HOTEL: &[Prototype] = &[
    // Small hotel
    [
        [0, 148, 80, 244, 69, 109, 16],
        [57, 62, 79, 244, 69, 149, 16],
        [159, 31, 79, 244, 69, 181, 16],
    ],
    // Large hotel
    [
        [18, 325, 81, 304, 61, 168, 138],
        [188, 120, 81, 304, 65, 193, 123],
        [403, 52, 80, 304, 68, 212, 118],
    ],
];

pub const HOSPITAL: &[Prototype] = &[
    // Hospital
    [
        [182, 301, 157, 433, 164, 43, 147],
        [311, 124, 156, 433, 158, 55, 187],
        [427, 57, 156, 433, 159, 64, 208],
    ],
];

pub const OUTPATIENT: &[Prototype] = &[
    // Outpatient
    [
        [150, 419, 133, 530, 101, 25, 38],
        [228, 184, 132, 530, 102, 33, 78],
        [369, 89, 132, 530, 108, 39, 109],
    ],
];

pub const RESTAURANT: &[Prototype] = &[
    // Quick-service
    [
        [45, 698, 138, 3198, 269, 595, 313],
        [925, 214, 138, 3198, 200, 803, 302],
        [2067, 62, 138, 3198, 175, 970, 297],
    ],
    // Full-service
    [
        [24, 542, 137, 1798, 193, 614, 174],
        [697, 155, 138, 1798, 151, 780, 169],
        [1550, 40, 137, 1798, 135, 914, 167],
    ],
];

pub const WAREHOUSE: &[Prototype] = &[
    // Warehouse
    [[0, 12, 60, 28, 5, 5, 17], [82, 1, 64, 28, 4, 5, 17], [227, 0, 82, 28, 6, 6, 17]],
];
