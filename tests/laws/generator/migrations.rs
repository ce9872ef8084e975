//! Random migrations. A program has one list of those, so the registered ones do what their
//! thread's script says. Each step also works on a plain model.

use std::cell::RefCell;
use std::collections::BTreeMap;

use bytemuck::Zeroable;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use vixen_ecs::prelude::*;
use vixen_scene::{OldEntity, SceneError, register_migration};

pub const REVISION: usize = 3;

macro_rules! components {
    ($($name:ident)*) => {$(
        #[derive(Clone, Zeroable, Component)]
        pub struct $name {
            #[vixen(alias = "once_x")]
            x: i32,
            y: i32,
            ally: Entity,
        }
    )*};
}
components!(Red Green Blue);

pub const COMPONENTS: &[&str] = &["Red", "Green", "Blue"];
pub const NUMBERS: &[&str] = &["x", "y"];
/// A text field that only files of revision 0 have.
pub const WORD: &str = "word";
pub const ALLY: &str = "ally";

#[derive(Clone, Debug, PartialEq)]
pub enum Leaf {
    Number(i32),
    Word(usize),
    Ally(String),
}

pub type Fields = BTreeMap<&'static str, Leaf>;
pub type Components = BTreeMap<&'static str, Fields>;

/// A component and a field.
type Place = (&'static str, &'static str);

#[derive(Clone, Copy, Debug)]
pub enum Step {
    Move(Place, Place),
    MoveWhole(&'static str, &'static str),
    Scale(Place),
    /// A text becomes its length.
    Retype(&'static str, Place),
    Split(Place, [Place; 2]),
    /// A large number gives the entity a value elsewhere.
    Promote(Place, Place),
    Drop(Place),
    DropWhole(&'static str),
}

/// The steps of each migration.
pub type Script = [Vec<Step>; REVISION];

pub fn script() -> impl Strategy<Value = Script> {
    let component = || select(COMPONENTS);
    let number = move || (component(), select(NUMBERS));
    let step = move || {
        prop_oneof![
            3 => (number(), number()).prop_map(|(from, to)| Step::Move(from, to)),
            2 => (component(), component()).prop_map(|(from, to)| Step::Move((from, ALLY), (to, ALLY))),
            1 => (component(), component()).prop_map(|(from, to)| Step::MoveWhole(from, to)),
            2 => number().prop_map(Step::Scale),
            1 => (number(), number(), number()).prop_map(|(from, a, b)| Step::Split(from, [a, b])),
            1 => number().prop_map(Step::Drop),
            1 => component().prop_map(Step::DropWhole),
        ]
    };
    // One that also changed what it promotes by would leave a prefab no trace of its choice.
    let promotion = (number(), number()).prop_map(|(from, to)| vec![Step::Promote(from, to)]);
    let second = prop_oneof![3 => vec(step(), 0..3), 1 => promotion];
    (number(), vec(step(), 0..2), second, vec(step(), 0..2)).prop_map(
        |(to, mut first, second, third)| {
            first.insert(0, Step::Retype(COMPONENTS[0], to));
            [first, second, third]
        },
    )
}

fn path((component, field): Place) -> String {
    format!("{component}.{field}")
}

impl Step {
    fn migrate(self, old: &mut OldEntity) -> Result<(), SceneError> {
        match self {
            Self::Move(from, to) if let Some(value) = old.take(&path(from)) => {
                old.set(&path(to), value)
            }
            Self::MoveWhole(from, to) if let Some(value) = old.take(from) => old.set(to, value),
            Self::Scale(at) if let Some(number) = old.get_as::<i32>(&path(at))? => {
                old.set(&path(at), number * 10)
            }
            Self::Retype(from, to)
                if let Some(word) = old.take_as::<Text>(&path((from, WORD)))? =>
            {
                old.set(&path(to), word.len() as i32)
            }
            Self::Split(from, [tens, units])
                if let Some(number) = old.take_as::<i32>(&path(from))? =>
            {
                old.set(&path(tens), number / 10)?;
                old.set(&path(units), number % 10)
            }
            Self::Promote(from, to) if old.get_as::<i32>(&path(from))? > Some(20) => {
                old.set(&path(to), 7)
            }
            Self::Drop(at) => {
                old.take(&path(at));
                Ok(())
            }
            Self::DropWhole(component) => {
                old.take(component);
                Ok(())
            }
            _ => Ok(()),
        }
    }

    pub fn model(self, entity: &mut Components) {
        let is_large = |(component, field): Place| {
            matches!(
                entity.get(component).and_then(|fields| fields.get(field)),
                Some(Leaf::Number(21..))
            )
        };
        let is_promoted = matches!(self, Self::Promote(from, _) if is_large(from));
        let mut take = |(component, field): Place| entity.get_mut(component)?.remove(field);
        let written = match self {
            Self::Move(from, to) if let Some(leaf) = take(from) => vec![(to, leaf)],
            Self::Scale(at) if let Some(Leaf::Number(number)) = take(at) => {
                vec![(at, Leaf::Number(number * 10))]
            }
            Self::Retype(from, to) if let Some(Leaf::Word(length)) = take((from, WORD)) => {
                vec![(to, Leaf::Number(length as i32))]
            }
            Self::Split(from, [tens, units]) if let Some(Leaf::Number(number)) = take(from) => {
                vec![(tens, Leaf::Number(number / 10)), (units, Leaf::Number(number % 10))]
            }
            Self::Promote(_, to) if is_promoted => vec![(to, Leaf::Number(7))],
            Self::Drop(at) => {
                take(at);
                Vec::new()
            }
            Self::DropWhole(component) => {
                entity.remove(component);
                Vec::new()
            }
            Self::MoveWhole(from, to) if let Some(fields) = entity.remove(from) => {
                entity.insert(to, fields);
                Vec::new()
            }
            _ => Vec::new(),
        };
        for ((component, field), leaf) in written {
            entity.entry(component).or_default().insert(field, leaf);
        }
    }
}

thread_local! {
    pub static SCRIPT: RefCell<Script> = RefCell::default();
}

fn play<const INDEX: usize>(old: &mut OldEntity) -> Result<(), SceneError> {
    SCRIPT.with_borrow(|script| script[INDEX].iter().try_for_each(|step| step.migrate(old)))
}
register_migration!(1, play::<0>);
register_migration!(2, play::<1>);
register_migration!(3, play::<2>);
