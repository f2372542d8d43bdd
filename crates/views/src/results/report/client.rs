//! Notes and findings are written for whoever calls the tools. A report's reader does not.

/// They show that a clause is about the arguments of a call.
const ARGUMENTS: [&str; 4] = ["building_type", "climate_zone", "annual=true", "epw_path"];

/// Without the server's folders, and without the later clauses that say what to call.
pub fn for_a_client(text: &str, tools: &[&str]) -> String {
    let text =
        tools.iter().fold(text.to_owned(), |text, tool| text.replace(&format!(" ({tool})"), ""));
    let is_advice = |clause: &str| tools.iter().chain(&ARGUMENTS).any(|it| clause.contains(it));
    let clauses = text.split_inclusive(". ").flat_map(|it| it.split_inclusive("; "));
    let mut kept = String::new();
    for clause in clauses.flat_map(|it| it.split_inclusive(": ")) {
        if kept.is_empty() || !is_advice(clause) {
            kept += clause;
        } else if !kept.ends_with(". ") {
            // The clause before ends as this one did.
            kept.truncate(kept.len() - 2);
            kept += &clause[clause.trim_end_matches(['.', ';', ':', ' ']).len()..];
        }
    }
    kept.trim_end().split(' ').map(without_folders).collect::<Vec<_>>().join(" ")
}

fn without_folders(word: &str) -> String {
    let ends = word.find('/').zip(word.rfind('/')).filter(|(first, last)| first < last);
    match ends.map(|(first, last)| (&word[..first], &word[last + 1..])) {
        Some((before, name)) if before.is_empty() || before.ends_with(['"', '=', '(']) => {
            format!("{before}{name}")
        }
        _ => word.into(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn advice_and_folders_go_and_the_reason_stays() {
        for (text, expected) in [
            (
                "Not checked: its type is unknown: give building_type (A, B); attics.",
                "Not checked: its type is unknown; attics.",
            ),
            ("Days do not show it; run with annual=true.", "Days do not show it."),
            ("Hall is worst. mend_it says why.", "Hall is worst."),
            ("It takes a meter (mend_it).", "It takes a meter."),
            (
                "File=\"/srv/ann/a.csv\" has 2 W/m2/K in /srv/b.",
                "File=\"a.csv\" has 2 W/m2/K in b.",
            ),
        ] {
            assert_eq!(for_a_client(text, &["mend_it"]), expected);
        }
    }
}
