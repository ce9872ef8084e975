//! Hooks that are chosen at run time, and a log of what they see.

use vixen_ecs::prelude::*;

use crate::support::components::*;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Event {
    Add,
    Set,
    Enter,
    Exit,
    Dirty,
    Enable,
    Disable,
    Remove,
    Despawn,
}

impl Event {
    pub const OF_PARTS: [Self; 8] = {
        use self::Event::*;
        [Add, Set, Enter, Exit, Dirty, Enable, Disable, Remove]
    };
}

/// What an event is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Part {
    Component(Type),
    /// A hook is for every key, whichever one it was registered with.
    Ammo(u32),
    /// With its target, which a hook ignores likewise.
    Edge(Link, Entity),
    /// The entity itself, whose only event is `Despawn`.
    Whole,
}

impl Part {
    pub fn hookable() -> Vec<Self> {
        let edges = Link::ALL.map(|link| Self::Edge(link, Entity::NONE));
        [&Type::ALL.map(Self::Component)[..], &edges, &[Self::Ammo(0), Self::Whole]].concat()
    }

    pub fn events(self) -> &'static [Event] {
        if self == Self::Whole { &[Event::Despawn] } else { &Event::OF_PARTS }
    }

    pub fn number(self, world: &World, entity: Entity) -> Option<u32> {
        match self {
            Self::Component(ty) => with_type!(ty, T => world.get(entity).map(T::number)),
            Self::Ammo(key) => world.isotopes::<Ammo>().get(entity, key).map(|ammo| ammo.0),
            Self::Edge(link, target) => link.amount(world, entity, target),
            Self::Whole => world.contains(entity).then_some(0),
        }
    }
}

macro_rules! register {
    ($owner:expr, $event:expr, $hook:expr $(, $type:ty)?) => {
        match $event {
            Event::Add => $owner.on_add$(::<$type>)?($hook),
            Event::Set => $owner.on_set$(::<$type>)?($hook),
            Event::Enter => $owner.on_scene_enter$(::<$type>)?($hook),
            Event::Exit => $owner.on_scene_exit$(::<$type>)?($hook),
            Event::Dirty => $owner.on_dirty$(::<$type>)?($hook),
            Event::Enable => $owner.on_enable$(::<$type>)?($hook),
            Event::Disable => $owner.on_disable$(::<$type>)?($hook),
            Event::Remove => $owner.on_remove$(::<$type>)?($hook),
            Event::Despawn => unreachable!("it belongs to no type"),
        }
    };
}

pub fn listen(
    world: &mut World,
    part: Part,
    event: Event,
    hook: impl Fn(&mut World, Entity, Part) + Send + Sync + 'static,
) -> HookId {
    match part {
        Part::Component(ty) => {
            let hook = move |world: &mut World, entity| hook(world, entity, part);
            with_type!(ty, T => register!(world, event, hook, T))
        }
        Part::Ammo(_) => {
            let hook = move |world: &mut World, entity, key| hook(world, entity, Part::Ammo(key));
            register!(world.isotopes_mut::<Ammo>(), event, hook)
        }
        Part::Edge(link, _) => {
            let hook = move |world: &mut World, source, target| {
                hook(world, source, Part::Edge(link, target))
            };
            with_link!(link, T => register!(world.relations_mut::<T>(), event, hook))
        }
        Part::Whole => world.on_despawn(move |world, entity| hook(world, entity, part)),
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Record {
    pub event: Event,
    pub entity: Entity,
    pub part: Part,
    /// What the hook could read.
    pub number: Option<u32>,
}

/// A resource. There can be several, to see the same events from several places in the order.
#[derive(Default)]
struct Log<const ID: usize>(Vec<Record>);

pub fn watch_into<const ID: usize>(world: &mut World, parts: &[Part]) {
    world.insert_resource(Log::<ID>::default());
    for &part in parts {
        for &event in part.events() {
            listen(world, part, event, move |world, entity, part| {
                let record = Record { event, entity, part, number: part.number(world, entity) };
                world.resource_mut::<Log<ID>>().unwrap().0.push(record);
            });
        }
    }
}

pub fn drain_from<const ID: usize>(world: &mut World) -> Vec<Record> {
    std::mem::take(&mut world.resource_mut::<Log<ID>>().unwrap().0)
}

pub fn watch(world: &mut World, types: &[Type]) {
    watch_into::<0>(world, &Vec::from_iter(types.iter().copied().map(Part::Component)));
}

pub fn watch_everything(world: &mut World) {
    watch_into::<0>(world, &Part::hookable());
}

/// The events since the last call, each with its entity.
pub fn events(world: &mut World) -> Vec<(Event, Entity)> {
    drain_from::<0>(world).iter().map(|record| (record.event, record.entity)).collect()
}
