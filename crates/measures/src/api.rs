//! Searches the listing of classes and methods that the SDK's host writes (`bem_host/api.py`).

use std::collections::HashSet;

use bem_document::{clipped, did_you_mean};
use regex_lite::{Regex, RegexBuilder};

use crate::{Result, refuse};

/// Every model object has their methods, hundreds of which are casts.
const BASE_CLASSES: [&str; 3] = ["ModelObject", "WorkspaceObject", "IdfObject"];
/// Stands for the utilities' module, which is the SDK itself, and for a module's functions.
const NONE: &str = "-";
/// The class, Python's name and Ruby's.
const RENAMED_IN_RUBY: [(&str, &str, &str); 2] =
    [("UUID", "isNull", "nil?"), ("Unit", "toString", "print")];
const MAX_PATTERN_CHARS: usize = 500;

pub struct Api<'a> {
    classes: Vec<Class<'a>>,
}

pub struct Class<'a> {
    module: &'a str,
    name: &'a str,
    parent: &'a str,
    signatures: Vec<&'a str>,
}

#[derive(Clone, Copy)]
pub struct Method<'a> {
    pub name: &'a str,
    /// One way to call it, as in `setName(name: string)` or `zone() -> Optional[ThermalZone]`.
    pub signature: &'a str,
    class: &'a str,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Constructor,
    Setter,
    Getter,
    Other,
}

/// Matches part of a name in any letter case: as a regular expression, or with `*` for any text.
pub struct Pattern {
    regex: Regex,
    text: String,
}

impl Pattern {
    pub fn new(argument: &str, given: &str) -> Result<Self> {
        if given.chars().count() > MAX_PATTERN_CHARS {
            refuse!(
                "{argument} is longer than {MAX_PATTERN_CHARS} characters. Give part of a name."
            );
        }
        let text = given.trim().to_owned();
        let is_plain = !text.contains(|c| r".\[(|^$+?{".contains(c));
        let source = if is_plain { text.replace('*', ".*").replace(' ', "") } else { text.clone() };
        match RegexBuilder::new(&source).case_insensitive(true).size_limit(1 << 16).build() {
            Ok(regex) => Ok(Self { regex, text }),
            Err(fault) => refuse!(
                "{argument} {:?} is not a valid regular expression ({fault}). Part of a name will do.",
                clipped(given, 80)
            ),
        }
    }

    /// Also takes a class as code or a model spells it: `OpenStudio::Model::Space`, `OS:Coil:Heating:Gas`.
    pub fn for_classes(argument: &str, given: &str) -> Result<Self> {
        let prefix = Regex::new(r"(?i)^(openstudio(::|\.)(\w+(::|\.))?(\w+)$|OS[:_](.+))");
        let name = prefix.expect("it is valid").replace(given.trim(), "$5$6");
        let is_spelled_out = name.chars().all(|c| c.is_ascii_alphanumeric() || ":_".contains(c));
        Self::new(
            argument,
            &if is_spelled_out { name.replace([':', '_'], "") } else { name.into() },
        )
    }

    pub fn matches(&self, name: &str) -> bool {
        self.regex.is_match(name)
    }
}

impl<'a> Api<'a> {
    pub fn read(listing: &'a str) -> Self {
        let mut classes: Vec<Class> = Vec::new();
        for line in listing.lines() {
            match (line.strip_prefix(' '), classes.last_mut()) {
                (Some(signature), Some(class)) => class.signatures.push(signature),
                _ => {
                    let mut words = line.split(' ');
                    let [module, name, parent] = [(); 3].map(|()| words.next().unwrap_or(NONE));
                    classes.push(Class { module, name, parent, signatures: Vec::new() });
                }
            }
        }
        Self { classes }
    }

    /// The best first: the very name, then names that begin so, the model's before others.
    pub fn classes(&self, pattern: &Pattern) -> Vec<&Class<'a>> {
        let rank = |class: &Class| {
            let name = class.name();
            let found = pattern.regex.find(&name)?;
            Some((found.len() < name.len(), found.start() > 0, class.module != "Model", name))
        };
        let mut ranked: Vec<_> =
            self.classes.iter().filter_map(|one| Some((rank(one)?, one))).collect();
        ranked.sort_by(|(one, _), (other, _)| one.cmp(other));
        ranked.into_iter().map(|(_, class)| class).collect()
    }

    /// The class, then its parent, and so on.
    pub fn lineage<'s>(&'s self, class: &'s Class<'a>) -> impl Iterator<Item = &'s Class<'a>> {
        let parent = |child: &&Class| {
            let named =
                self.classes.iter().filter(|one| one.name == child.parent && one.name != NONE);
            named.min_by_key(|one| one.module != child.module)
        };
        std::iter::successors(Some(class), parent).take(self.classes.len())
    }

    /// Its own methods, then those that it inherits and does not redefine.
    pub fn methods(&self, class: &Class<'a>, include_base: bool) -> Vec<Method<'a>> {
        let (mut methods, mut hidden) = (Vec::new(), HashSet::new());
        for (generation, owner) in self.lineage(class).enumerate() {
            if generation > 0 && !include_base && BASE_CLASSES.contains(&owner.name) {
                break;
            }
            let own = owner.signatures.iter().map(|&signature| {
                let name = signature.split('(').next().unwrap_or_default();
                Method { name, signature, class: owner.name }
            });
            methods.extend(own.filter(|method| !hidden.contains(method.name)));
            hidden.extend(methods.iter().map(|method| method.name).chain(["new"]));
        }
        methods
    }

    /// For a pattern that matches none of the methods that were listed.
    pub fn why_no_method(&self, class: &Class<'a>, pattern: &Pattern) -> String {
        let methods = self.methods(class, true);
        if let Some(Method { name, class, .. }) =
            methods.iter().find(|one| pattern.matches(one.name))
        {
            return format!(
                "{name} comes from {class}. Pass include_base=true to see such methods."
            );
        }
        let nearest = did_you_mean(&pattern.text, methods.iter().map(|method| method.name));
        format!("No method matches, in {} or the like.{nearest}", class.name())
    }

    pub fn nearest_classes(&self, pattern: &Pattern) -> String {
        did_you_mean(&pattern.text, self.classes.iter().map(Class::name))
    }
}

impl Class<'_> {
    /// A module's functions go by the module's name.
    pub fn name(&self) -> String {
        if self.name == NONE { self.in_ruby() } else { self.name.into() }
    }

    pub fn in_ruby(&self) -> String {
        let mut name = self.name.to_owned();
        if let Some(initial) = name.get_mut(..1) {
            initial.make_ascii_uppercase();
        }
        path(["OpenStudio", self.module, &name], "::")
    }

    pub fn in_python(&self) -> String {
        path(["openstudio", &self.module.to_lowercase(), self.name], ".")
    }
}

fn path(parts: [&str; 3], separator: &str) -> String {
    parts.into_iter().filter(|part| *part != NONE).collect::<Vec<_>>().join(separator)
}

impl Method<'_> {
    pub fn role(&self) -> Role {
        let begins = |verb: &str| {
            self.name.strip_prefix(verb).is_some_and(|rest| !rest.starts_with(char::is_lowercase))
        };
        let acts =
            ["add", "apply", "autocalculate", "autosize", "clone", "disconnect", "remove", "reset"];
        match self.name {
            "new" => Role::Constructor,
            _ if begins("set") => Role::Setter,
            _ if acts.into_iter().any(begins) || self.signature.ends_with("(static)") => {
                Role::Other
            }
            _ if begins("get") || self.signature.contains("()") => Role::Getter,
            _ => Role::Other,
        }
    }

    /// Whether it is one of the casts and look-ups that exist for every type of model object.
    pub fn is_per_type(&self) -> bool {
        match self.class {
            "IdfObject" => self.name.starts_with("to_"),
            "Model" => self.name.starts_with("get") && self.signature.contains(" -> "),
            _ => false,
        }
    }

    /// Ruby's name for it, if that is another.
    pub fn in_ruby(&self) -> Option<&'static str> {
        let renamed = RENAMED_IN_RUBY
            .iter()
            .find(|(class, name, _)| (*class, *name) == (self.class, self.name));
        renamed.map(|(_, _, ruby)| *ruby)
    }
}
