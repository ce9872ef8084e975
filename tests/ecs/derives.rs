//! The derives, on types that are spelt in unusual ways.

use std::marker::PhantomData;
use std::num::{NonZeroU32, Wrapping};

use bytemuck::Zeroable;
use vixen_ecs::prelude::*;
use vixen_ecs::{Foreign, Map};

/// Has no `Option`, `Some` or `Clone` for the expansions to lean on.
#[no_implicit_prelude]
mod bare {
    #[derive(::core::clone::Clone, ::core::marker::Copy, ::vixen_ecs::IsotopeKey)]
    pub enum Lane {
        Fast,
    }

    #[derive(::core::clone::Clone, ::bytemuck::Zeroable, ::vixen_ecs::Component)]
    #[vixen(isotope = Lane)]
    pub struct Queue(pub u8);

    #[derive(::core::clone::Clone, ::bytemuck::Zeroable, ::vixen_ecs::Component)]
    #[repr(u8)]
    pub enum Signal {
        Stop = 0,
        Go(u8),
    }

    #[derive(::vixen_ecs::Kind)]
    pub struct Crossing {
        signal: Signal,
    }
}

#[test]
fn the_derives_need_nothing_in_scope() {
    let mut world = World::new();
    let entity = world.spawn_kind::<bare::Crossing>(bare::Signal::Go(3)).entity();
    world.isotopes_mut().insert(entity, bare::Lane::Fast, bare::Queue(2)).unwrap();
    assert_eq!(world.field(entity, "Signal").unwrap().to_string(), "Go(0: 3)");
    assert_eq!(world.field(entity, "Queue[Fast]"), Ok(Value::Integer(2)));
}

#[test]
fn raw_names_lose_their_prefix_and_skipped_fields_take_no_position() {
    #[derive(Clone, Zeroable, Component)]
    struct Token {
        r#type: Span,
    }

    #[derive(Clone, Zeroable, Reflect)]
    struct Span(u8, #[vixen(skip)] u8, u8);

    let mut world = World::new();
    let entity = world.spawn(Token { r#type: Span(1, 2, 3) });
    assert_eq!(world.field(entity, "Token.type.1"), Ok(Value::Integer(3)));
}

#[test]
fn generics_may_have_bounds_defaults_and_markers_that_are_not_reflected() {
    struct Metres;

    #[derive(Zeroable, Component)]
    #[zeroable(bound = "T: Zeroable")]
    struct Samples<Unit, T = u8, const N: usize = 2>
    where
        T: Copy,
    {
        values: [T; N],
        unit: PhantomData<Unit>,
    }

    impl<Unit, T: Copy, const N: usize> Clone for Samples<Unit, T, N> {
        fn clone(&self) -> Self {
            Self { values: self.values, unit: PhantomData }
        }
    }

    let mut world = World::new();
    let entity = world.spawn_zeroed::<Samples<Metres>>(1)[0];
    let before = world.checksum();
    world.get_mut::<Samples<Metres>>(entity).unwrap().values[1] = 1;
    assert_ne!(world.checksum(), before);
}

#[test]
fn a_kind_may_be_empty_or_larger_than_a_bundle_and_come_from_a_macro() {
    #[derive(Clone, Zeroable, Component)]
    struct Leg<const N: usize>(u8);

    macro_rules! kind {
        ($name:ident { $($field:ident: $type:ty),* }) => {
            #[derive(Kind)]
            struct $name { $($field: $type),* }
        };
    }

    kind!(Egg {});
    kind!(Centipede {
        a: Leg<0>, b: Leg<1>, c: Leg<2>, d: Leg<3>, e: Leg<4>, f: Leg<5>, g: Leg<6>, h: Leg<7>,
        i: Leg<8>, j: Leg<9>, k: Leg<10>, l: Leg<11>, m: Leg<12>, n: Option<Leg<13>>
    });

    let mut world = World::new();
    let egg = world.spawn_kind::<Egg>(());
    let centipede = world.spawn_kind::<Centipede>(Leg::<12>(5));
    let view = world.view(centipede).unwrap();
    assert_eq!((view.get::<Leg<0>>().0, view.get::<Leg<12>>().0), (0, 5));
    assert!(view.get::<Leg<13>>().is_none());
    assert_eq!(world.query::<Entity>().filtered::<OfKind<Egg>>().single(), Ok(egg.entity()));
}

#[test]
fn bounds_follow_the_fields() {
    trait Rules: Clone + Send + Sync + 'static {
        type Unit: Clone + Zeroable + Send + Sync;
    }

    #[derive(Clone)]
    struct Golf;

    impl Rules for Golf {
        type Unit = i8;
    }

    #[derive(Clone, Zeroable, Component)]
    #[zeroable(bound = "")]
    struct Score<T: Rules> {
        value: T::Unit,
        past: List<T::Unit>,
    }

    #[derive(Clone, Zeroable, Reflect)]
    #[zeroable(bound = "")]
    struct Team<T: Rules>(Score<T>);

    #[derive(Reflect)]
    struct Store<K, V>(Map<K, Foreign<V>>, Foreign<V>);

    #[derive(Reflect)]
    struct Trie<K: vixen_ecs::MapKey>(Map<K, Trie<K>>);

    let mut world = World::new();
    let entity = world.spawn(Score::<Golf> { value: -2, past: List::new() });
    assert_eq!(
        Value::of(world.get::<Score<Golf>>(entity).unwrap()).to_string(),
        "(value: -2, past: [])"
    );
    assert_eq!(Value::of(&Team::<Golf>::zeroed()).to_string(), "(value: 0, past: [])");
    assert_eq!(
        Value::of(&Store::<u8, String>(Map::new(), Foreign::zeroed())).to_string(),
        "(0: {}, 1: None)"
    );
    assert_eq!(Value::of(&Trie::<char>(Map::new())).to_string(), "{}");
}

#[test]
#[forbid(deprecated)]
fn recursion_and_names_that_a_derive_cannot_see_through_are_no_error() {
    mod own {
        use vixen_ecs::{List, Reflect};

        #[derive(Reflect)]
        pub struct Map<K, V>(pub List<(K, V)>);

        #[derive(Reflect)]
        pub struct Node<T>(pub T);

        #[derive(Clone, Copy, bytemuck::Zeroable, Reflect)]
        pub struct Vec2(pub i8, pub i8);
    }

    type Kids<T> = List<Node<T>>;

    #[derive(Reflect)]
    struct Node<T: std::fmt::Display>(own::Node<T>, #[vixen(recursive)] Kids<T>);

    #[derive(Reflect)]
    struct Turn<A, B>(A, List<Turn<B, A>>);

    #[derive(Reflect)]
    struct Trie<K>(own::Map<K, Trie<K>>);

    #[derive(Zeroable, Reflect)]
    #[repr(C, packed)]
    struct Tile {
        deprecated: own::Vec2,
    }

    let values: [&dyn Reflect; 4] = [
        &Node(own::Node(1_u8), List::new()),
        &Turn::<u8, char>(1, List::new()),
        &Trie::<Entity>(own::Map(List::new())),
        &Tile { deprecated: own::Vec2(1, 2) },
    ];
    let expected = ["(0: 1, 1: [])", "(0: 1, 1: [])", "[]", "(deprecated: (0: 1, 1: 2))"];
    assert_eq!(values.map(|value| Value::of(value).to_string()), expected);
}

#[test]
#[deny(deprecated)]
fn a_field_may_be_deprecated_packed_or_named_as_a_type_of_std() {
    mod fixed {
        #[derive(Clone, bytemuck::Zeroable, vixen_ecs::Reflect)]
        #[zeroable(bound = "")]
        pub struct String<const N: usize>(pub [u8; N]);
    }

    #[derive(Clone, Zeroable, Component)]
    struct Badge {
        name: fixed::String<2>,
        #[deprecated]
        rank: u8,
    }

    #[derive(Clone, Copy, Zeroable, Component)]
    #[repr(C, packed)]
    struct Bytes(u8, [i8; 1]);

    assert_eq!(Value::of(&Badge::zeroed()).to_string(), "(name: [0, 0], rank: 0)");
    assert_eq!(Value::of(&Bytes(1, [2])).to_string(), "(0: 1, 1: [2])");
}

#[test]
fn the_numbers_of_std_and_both_versions_of_glam_are_reflected() {
    #[derive(Clone, Zeroable, Component)]
    struct Many {
        turns: Wrapping<u8>,
        slot: Option<NonZeroU32>,
        pose: glam::Affine3,
        cell: glam::USizeVec2,
        body: glam_0_33::Vec3,
    }

    let mut world = World::new();
    let entity = world.spawn(Many::zeroed());
    for path in ["turns", "slot", "pose.w_axis.y", "cell.x", "body.z"] {
        world.set_field(entity, &format!("Many.{path}"), 3).unwrap();
    }
    let many = world.get::<Many>(entity).unwrap();
    assert_eq!((many.turns.0, many.slot.map(u32::from), many.cell.x), (3, Some(3), 3));
    assert_eq!((many.pose.translation.y, many.body.z), (3.0, 3.0));
    assert!(world.set_field(entity, "Many.slot", 0).is_err());
}

#[test]
fn a_parameter_need_not_be_reflected_if_the_fields_that_use_it_are() {
    #[derive(Kind)]
    struct Boat {}

    type Berth<K> = Opt<Handle<K>>;

    #[derive(Reflect)]
    struct Target<K: Kind>(Handle<K>);

    #[derive(Reflect)]
    struct Fleet<K: Kind>(Berth<K>, List<(Target<K>, Fleet<K>)>);

    let fleet = Fleet::<Boat>(Opt::None, List::new());
    assert_eq!(Value::of(&Target::<Boat>(Handle::NONE)), Value::Entity(Entity::NONE));
    assert_eq!(Value::of(&fleet).to_string(), "(0: None, 1: [])");
}

/// A game that knows the crate by another name.
mod renamed {
    use bytemuck::Zeroable;
    use engine::ecs::prelude::*;

    mod engine {
        pub use vixen_ecs as ecs;
    }

    #[derive(Clone, Copy, IsotopeKey)]
    #[vixen(crate = "engine::ecs")]
    enum Hand {
        Left,
    }

    #[derive(Clone, Zeroable, Component)]
    #[vixen(isotope = Hand, crate = "engine::ecs", name = "RenamedRing")]
    struct Ring;

    #[derive(Clone, Zeroable, Component)]
    #[vixen(crate = engine::ecs)]
    struct Tiara(u32);

    #[derive(Bundle)]
    #[vixen(crate = "engine::ecs")]
    struct Finery(Tiara);

    #[derive(QueryData)]
    #[vixen(crate = "engine::ecs")]
    struct Worn<'w, T: Component>(&'w T);

    #[derive(SystemParam)]
    #[vixen(crate = "engine::ecs")]
    struct Court<'w>(Query<'w, Worn<'static, Tiara>>, Isotopes<'w, Ring>);

    #[test]
    fn the_derives_take_its_path() {
        let mut world = World::new();
        let queen = world.spawn(Finery(Tiara(3)));
        let look = |court: Court| {
            (court.0.single().unwrap().0.0, court.1.get(queen, Hand::Left).is_some())
        };
        assert_eq!(world.eval(look), Ok((3, false)));
    }
}
