//! Whatever ron's serializer writes for the same Rust type reads as the same value.

use std::fmt::{self, Debug};
use std::marker::PhantomData;

use bytemuck::Zeroable;
use glam::{Affine2, Mat2, Vec2};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::TestRunner;
use ron::extensions::Extensions;
use ron::ser::PrettyConfig;
use serde::Serialize;
use vixen_ecs::prelude::*;
use vixen_scene::Scene;

use crate::components::seeded;

#[derive(Clone, Debug, Serialize, Zeroable, Component)]
struct Wrap<T>(T);

#[derive(Clone, Debug, Serialize, Zeroable, Component)]
struct Pair<A, B>(A, B);

#[derive(Clone, Debug, Serialize, Zeroable, Component)]
#[vixen(name = "with a name")]
struct Named<T> {
    r#type: T,
}

#[derive(Clone, Debug, Serialize, Zeroable, Reflect)]
struct Tag;

/// Two of its variants have names that mean something else too.
#[derive(Clone, Debug, Serialize, Zeroable, Reflect)]
#[zeroable(bound = "")]
#[repr(u8)]
enum Choice<T> {
    None = 0,
    One(T),
    Wrap(u8),
    Two(T, T),
    ByName { value: T },
}

/// An entity as a tool would write it. In a new world, the one entity of a scene is `1v1`.
#[derive(Clone, Serialize)]
#[serde(transparent)]
struct Link(Option<&'static str>);

impl Debug for Link {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if self.0.is_some() { "1v1" } else { "NONE" })
    }
}

/// A type with std's collections in place of Vixen's. Equal values print the same with `Debug`.
trait Twin {
    type Std: Clone + Debug + Serialize + 'static;

    fn any() -> BoxedStrategy<Self::Std>;
}

macro_rules! twins {
    ($([$($generic:ident),*] $vixen:ty => $std:ty: $strategy:expr;)*) => {$(
        impl<$($generic: Twin),*> Twin for $vixen {
            type Std = $std;

            fn any() -> BoxedStrategy<$std> {
                $strategy.boxed()
            }
        }
    )*};
}

twins! {
    [] u8 => u8: any::<u8>();
    [] i128 => i128: any::<i128>();
    [] u128 => u128: any::<u128>();
    [] f32 => f32: prop::num::f32::ANY;
    [] f64 => f64: prop::num::f64::ANY;
    [] bool => bool: any::<bool>();
    [] char => char: any::<char>();
    [] () => (): Just(());
    [] Tag => Tag: Just(Tag);
    [] PhantomData<u8> => PhantomData<u8>: Just(PhantomData);
    [] Text => String: vec(any::<char>(), 0..6).prop_map(String::from_iter);
    [] Entity => Link: prop::option::of(Just("e")).prop_map(Link);
    [] Vec2 => Vec2: any::<[f32; 2]>().prop_map(Vec2::from);
    [] Mat2 => Mat2: any::<[f32; 4]>().prop_map(|all| Mat2::from_cols_array(&all));
    [] Affine2 => Affine2: any::<[f32; 6]>().prop_map(|all| Affine2::from_cols_array(&all));
    [T] Opt<T> => Option<T::Std>: prop::option::weighted(0.7, T::any());
    [T] List<T> => Vec<T::Std>: vec(T::any(), 0..3);
    [T] [T; 1] => [T::Std; 1]: [T::any()];
    [T] [T; 2] => [T::Std; 2]: [T::any(), T::any()];
    [A, B] (A, B) => (A::Std, B::Std): (A::any(), B::any());
    [T] Wrap<T> => Wrap<T::Std>: T::any().prop_map(Wrap);
    [T] Named<T> => Named<T::Std>: T::any().prop_map(|r#type| Named { r#type });
    [A, B] Pair<A, B> => Pair<A::Std, B::Std>: (A::any(), B::any()).prop_map(|(a, b)| Pair(a, b));
    [T] Choice<T> => Choice<T::Std>: prop_oneof![
        Just(Choice::None),
        T::any().prop_map(Choice::One),
        any::<u8>().prop_map(Choice::Wrap),
        (T::any(), T::any()).prop_map(|(a, b)| Choice::Two(a, b)),
        T::any().prop_map(|value| Choice::ByName { value }),
    ];
}

#[derive(Serialize)]
struct Level<T> {
    version: u32,
    entities: Vec<Thing<T>>,
}

#[derive(Serialize)]
struct Thing<T> {
    id: Option<&'static str>,
    parent: Option<&'static str>,
    kind: Option<&'static str>,
    disabled: Option<bool>,
    components: std::collections::BTreeMap<&'static str, T>,
}

/// The extensions, whether the text declares them, and the other options unless it is compact.
fn options() -> impl Strategy<Value = (Extensions, bool, Option<PrettyConfig>)> {
    let pretty = (any::<[bool; 8]>(), 0..8_usize).prop_map(|(flags, depth)| {
        PrettyConfig::new()
            .depth_limit(depth + 1)
            .struct_names(flags[0])
            .separate_tuple_members(flags[1])
            .enumerate_arrays(flags[2])
            .compact_arrays(flags[3])
            .compact_maps(flags[4])
            .escape_strings(flags[5])
            .number_suffixes(flags[6])
            .compact_ranges(flags[7])
    });
    let extensions = (0..16_usize).prop_map(Extensions::from_bits_retain);
    (extensions, prop::bool::weighted(0.7), prop::option::weighted(0.9, pretty))
}

fn read<T: Component + Debug>(text: &str) -> Result<(String, Scene), String> {
    let (scene, mut world) = (Scene::from_ron(text).map_err(|it| it.to_string())?, World::new());
    let entity = scene.spawn(&mut world).entities()[0];
    Ok((format!("{:?}", world.get::<T>(entity).unwrap()), scene))
}

fn assert_reads_as_written<T: Twin + Component + Debug>(name: &'static str) {
    let property = |(value, (mut extensions, is_declared, pretty)): (
        T::Std,
        (Extensions, _, Option<PrettyConfig>),
    )| {
        let mut ron = ron::Options::default();
        let pretty = if is_declared && let Some(pretty) = pretty {
            Some(pretty.extensions(extensions))
        } else {
            // With another beside it, an undeclared `implicit_some` can give two values one text.
            if extensions
                .intersects(Extensions::UNWRAP_NEWTYPES | Extensions::UNWRAP_VARIANT_NEWTYPES)
            {
                extensions -= Extensions::IMPLICIT_SOME;
            }
            ron = ron.with_default_extension(extensions);
            pretty
        };
        let (expected, components) = (format!("{value:?}"), [(name, value)].into());
        let thing =
            Thing { id: Some("e"), parent: None, kind: None, disabled: Some(false), components };
        let level = Level { version: 1, entities: vec![thing] };
        let text = match pretty {
            Some(pretty) => ron.to_string_pretty(&level, pretty).unwrap(),
            None => ron.to_string(&level).unwrap(),
        };
        let (found, scene) = read::<T>(&text).map_err(TestCaseError::fail)?;
        prop_assert_eq!(&found, &expected, "{}", text);

        // Vixen's own form means the same under whatever attributes a file has.
        let attributes = text.lines().take_while(|line| line.starts_with("#!"));
        let own = attributes.collect::<String>() + &scene.to_ron();
        prop_assert_eq!(read::<T>(&own).map_err(TestCaseError::fail)?.0, expected, "{}", own);
        Ok(())
    };
    TestRunner::new(seeded(250)).run(&(T::any(), options()), property).unwrap();
}

macro_rules! cases {
    ($($name:ident: $type:ty,)*) => {$(
        register_component!($type, stringify!($name));

        #[test]
        fn $name() {
            assert_reads_as_written::<$type>(stringify!($name));
        }
    )*};
}

cases! {
    wide_integers: Pair<u128, i128>,
    floats: Pair<f32, Wrap<f64>>,
    texts: Named<(Text, char)>,
    units: Pair<Wrap<Tag>, (Opt<()>, PhantomData<u8>)>,
    an_optional_unit: Wrap<Opt<Tag>>,
    an_optional_pair: Wrap<Opt<(Entity, f32)>>,
    an_optional_vector: Wrap<Opt<Vec2>>,
    an_optional_array_of_one: Wrap<Opt<[Entity; 1]>>,
    options_in_options: Wrap<Opt<Opt<Wrap<Opt<bool>>>>>,
    arrays_of_one: Wrap<[[u8; 1]; 1]>,
    newtypes_in_arrays: Wrap<[Wrap<Wrap<[Opt<u8>; 1]>>; 1]>,
    lists_in_arrays: Wrap<[List<List<Wrap<u8>>>; 1]>,
    a_struct_in_an_array: Wrap<[Named<Vec2>; 1]>,
    a_matrix: Wrap<Mat2>,
    matrices: Pair<Mat2, Opt<Wrap<[Affine2; 1]>>>,
    tuple_structs: Pair<Pair<Wrap<Vec2>, u8>, List<Pair<List<u8>, Opt<u8>>>>,
    a_tuple_struct_of_an_option: Wrap<Pair<Opt<Vec2>, u8>>,
    variants: Wrap<Choice<Opt<u8>>>,
    optional_variants: Wrap<Opt<Choice<Tag>>>,
    variants_of_units: Named<Choice<Opt<Tag>>>,
    variants_of_structs: Wrap<[Choice<Named<Entity>>; 2]>,
    variants_of_pairs: Named<Choice<Wrap<Opt<(Entity, u8)>>>>,
    variants_of_arrays: Named<Choice<[Opt<(Entity, u8)>; 1]>>,
    variants_of_variants: Named<Choice<Choice<[Vec2; 1]>>>,
    variants_of_matrices: Named<Choice<Mat2>>,
}
