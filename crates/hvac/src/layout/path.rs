//! What air or water passes, in flow order.

use bem_document::Object;

use super::{Role, Setpoint};

#[derive(Default)]
pub struct Path<'a>(pub Vec<Step<'a>>);

pub enum Step<'a> {
    Node(Node<'a>),
    Component(Component<'a>),
    Parallel(Parallel<'a>),
}

pub struct Node<'a> {
    pub name: String,
    /// Only an OSM's nodes are objects.
    pub object: Option<Object<'a>>,
    pub setpoints: Vec<Setpoint<'a>>,
}

pub struct Parallel<'a> {
    pub splitter: Object<'a>,
    pub branches: Vec<Path<'a>>,
    /// `None` where the branches stay apart, as the decks of a dual duct do.
    pub mixer: Option<Object<'a>>,
}

pub struct Component<'a> {
    pub object: Object<'a>,
    pub role: Role,
    /// The fans and coils of a unitary system, a zone's unit or a terminal, in flow order.
    pub parts: Vec<Component<'a>>,
    /// Of an air loop's outdoor air system.
    pub outdoor_air: Option<OutdoorAir<'a>>,
}

pub struct OutdoorAir<'a> {
    pub controller: Option<Object<'a>>,
    /// From outdoors to the mixer.
    pub intake: Path<'a>,
    /// From the mixer to outdoors. A heat exchanger stands in both streams.
    pub relief: Path<'a>,
}

impl<'a> Path<'a> {
    /// Each step, followed by those of its branches.
    pub fn steps(&self) -> Vec<&Step<'a>> {
        let mut all = Vec::new();
        for step in &self.0 {
            all.push(step);
            if let Step::Parallel(parallel) = step {
                all.extend(parallel.branches.iter().flat_map(Self::steps));
            }
        }
        all
    }

    /// Those of all its branches, without their parts.
    pub fn components(&self) -> Vec<&Component<'a>> {
        let steps = self.steps().into_iter();
        steps
            .filter_map(|step| if let Step::Component(it) = step { Some(it) } else { None })
            .collect()
    }

    pub fn nodes(&self) -> Vec<&Node<'a>> {
        let steps = self.steps().into_iter();
        steps.filter_map(|step| if let Step::Node(it) = step { Some(it) } else { None }).collect()
    }
}

impl<'a> Component<'a> {
    /// Itself, then all that is inside it or in its outdoor air streams.
    pub fn with_parts(&self) -> Vec<&Self> {
        let mut inside: Vec<_> = self.parts.iter().collect();
        if let Some(air) = &self.outdoor_air {
            inside.extend(air.intake.components());
            let relief = air.relief.components().into_iter();
            let is_new = |it: &&Self| inside.iter().all(|met| met.object.id != it.object.id);
            inside.extend(relief.filter(is_new).collect::<Vec<_>>());
        }
        [self].into_iter().chain(inside.into_iter().flat_map(Self::with_parts)).collect()
    }

    /// The first part with this role, at any depth.
    pub fn part(&self, role: Role) -> Option<&Self> {
        self.with_parts().into_iter().skip(1).find(|it| it.role == role)
    }
}

impl OutdoorAir<'_> {
    /// The controller's kind of economizer, in the schema's spelling.
    pub fn economizer(&self) -> String {
        let stated = self.controller.and_then(|controller| {
            let at = controller.position("economizer_control_type")?;
            controller.field_at(at)?.choice(&controller.value(at))
        });
        stated.unwrap_or("NoEconomizer").into()
    }
}
