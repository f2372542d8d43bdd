//! The wire format and the text of ids.

use bem_jobs::codec::{CodecError, MAX_BYTES, Wire, decode, encode};
use bem_jobs::{JobId, Lane};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde::{Deserialize, Serialize};

use crate::harness::assert_mentions;

#[derive(Debug, PartialEq, Serialize, Deserialize)]
struct Sample {
    name: String,
    count: u32,
    share: Option<f64>,
    lane: Lane,
}

impl Wire for Sample {
    const VERSION: u8 = 3;
}

fn sample(name: &str) -> Sample {
    Sample { name: name.into(), count: 300, share: Some(0.5), lane: Lane::Long }
}

const GOLDEN: &[u8] = b"\x03\x02ab\xfb\x2c\x01\x01\0\0\0\0\0\0\xe0\x3f\x01";

#[test]
fn the_bytes_never_change() {
    assert_eq!(encode(&sample("ab")).unwrap(), GOLDEN);
    assert_eq!(decode::<Sample>(GOLDEN).unwrap(), sample("ab"));
}

#[test]
fn other_bytes_are_refused_with_the_cause() {
    let refusal = |bytes: &[u8]| decode::<Sample>(bytes).unwrap_err();
    assert_mentions(refusal(&[&[4], &GOLDEN[1..]].concat()), &["Sample", "version 4", "version 3"]);
    assert_mentions(refusal(&[GOLDEN, b"xy"].concat()), &["2 bytes follow"]);
    for length in 0..GOLDEN.len() {
        assert!(matches!(refusal(&GOLDEN[..length]), CodecError::Damaged { .. }));
    }
    let claims_an_exabyte = b"\x03\xfd\0\0\0\0\0\0\0\x10";
    assert!(matches!(refusal(claims_an_exabyte), CodecError::Damaged { .. }));
}

#[test]
fn the_size_limit_holds_both_ways() {
    let largest = sample(&"x".repeat(MAX_BYTES - 19));
    let mut bytes = encode(&largest).unwrap();
    assert!(bytes.len() == MAX_BYTES && decode::<Sample>(&bytes).unwrap() == largest);
    bytes.push(0);
    assert!(matches!(decode::<Sample>(&bytes), Err(CodecError::TooLarge { .. })));
    assert!(matches!(encode(&sample(&(largest.name + "x"))), Err(CodecError::TooLarge { .. })));
}

#[test]
fn job_ids_sort_by_age_and_are_text_in_json() {
    let ids: Vec<String> = (0..1000).map(|_| JobId::new().to_string()).collect();
    assert!(ids.is_sorted_by(|a, b| a < b));
    let json = format!("{:?}", ids[0]);
    let id: JobId = serde_json::from_str(&json).unwrap();
    assert_eq!(serde_json::to_string(&id).unwrap(), json);
    assert_mentions("../x".parse::<JobId>().unwrap_err(), &["../x", "32 lower-case hex digits"]);
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn values_come_back(name: String, count: u32, share in prop::option::of(-1e9..1e9)) {
        let value = Sample { name, count, share, lane: Lane::Short };
        prop_assert_eq!(decode::<Sample>(&encode(&value).unwrap()).unwrap(), value);
    }

    #[test]
    fn a_changed_byte_is_refused_or_changes_the_value(at in 0..GOLDEN.len(), flip in 1..=255u8) {
        let mut bytes = GOLDEN.to_vec();
        bytes[at] ^= flip;
        prop_assert_ne!(decode(&bytes).ok(), Some(sample("ab")));
    }

    #[test]
    fn an_id_has_one_spelling(text in "[0-9a-f]{29,31}[0-9a-gA-F+é]{1,2}") {
        let canonical = u128::from_str_radix(&text, 16).is_ok_and(|n| format!("{n:032x}") == text);
        let read_back = text.parse::<JobId>().ok().map(|id| id.to_string());
        prop_assert_eq!(read_back, canonical.then_some(text));
    }
}
