//! `Text`, `List` and `Opt`: empty when zeroed, and otherwise like their twins.

use std::collections::HashSet;
use std::fmt::Write;
use std::sync::Arc;

use bytemuck::Zeroable;
use vixen_ecs::prelude::*;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Zeroable, Component)]
struct Journal {
    title: Text,
    pages: List<Text>,
    is_read: Opt<bool>,
}

#[test]
fn zeroed_ones_are_empty_and_can_grow() {
    let mut world = World::new();
    let entity = world.spawn_zeroed::<Journal>(1)[0];
    let journal = world.get_mut::<Journal>(entity).unwrap();
    assert!(journal.title.is_empty() && journal.pages.is_empty() && journal.is_read.is_none());
    write!(journal.title, "Day {}", 1).unwrap();
    journal.pages.push("rain".into());
    journal.is_read = false.into();
    let expected = r#"Journal { title: "Day 1", pages: ["rain"], is_read: Some(false) }"#;
    assert_eq!(format!("{journal:?}"), expected);
}

#[test]
fn emptied_ones_equal_zeroed_ones_in_every_respect() {
    let mut emptied =
        Journal { title: "a".into(), pages: [Text::new()].into(), is_read: Some(true).into() };
    emptied.title.clear();
    emptied.pages.pop();
    emptied.is_read.take();
    assert_eq!(emptied, Journal::zeroed());
    assert!(emptied.cmp(&Journal::zeroed()).is_eq());
    assert!(HashSet::from([Journal::zeroed()]).contains(&emptied));
    let [first, second] = [emptied, Journal::zeroed()].map(|journal| {
        let mut world = World::new();
        world.spawn(journal);
        world.checksum()
    });
    assert_eq!(first, second);
}

#[test]
fn they_convert_to_and_from_their_twins() {
    assert_eq!(String::from(Text::from("é".to_owned())), "é");
    assert_eq!(Vec::from(List::from(vec![1, 2])), [1, 2]);
    assert_eq!(Opt::<u8>::from(Some(1)).into_option(), Some(1));
    assert_eq!(Opt::<u8>::from(None), Opt::None);
    assert!(HashSet::from([Text::from("key")]).contains("key"));
}

#[test]
fn a_list_is_edited_as_a_vec_is() {
    let mut list = List::from_iter([5, 1, 4]);
    list.extend([2, 6]);
    list.insert(1, 3);
    assert_eq!(list.remove(0), 5);
    list.retain(|&number| number != 4);
    list.sort();
    list.truncate(3);
    assert_eq!(Vec::from_iter(list), [1, 2, 3]);
}

#[test]
fn an_opt_in_a_skipped_field_holds_any_type() {
    #[derive(Clone, Zeroable, Component)]
    struct Sound {
        #[vixen(skip)]
        samples: Opt<Arc<String>>,
    }

    let (mut world, samples) = (World::new(), Arc::new(String::new()));
    let entity = world.spawn_zeroed::<Sound>(1)[0];
    let silent = world.checksum();
    assert_eq!(world.get_mut::<Sound>(entity).unwrap().samples.replace(samples.clone()), None);
    assert_eq!(world.checksum(), silent);
    world.clone_entity(entity).unwrap();
    assert_eq!(Arc::strong_count(&samples), 3);
    world.clear();
    assert_eq!(Arc::strong_count(&samples), 1);
}
