use std::error::Error;

use bytemuck::Zeroable;
use vixen_ecs::prelude::*;

use crate::components::*;

#[test]
fn isotopes() -> Result<(), Box<dyn Error>> {
    let mut world = World::new();
    let hero = world.spawn(());
    // ANCHOR: isotopes
    #[derive(Clone, Zeroable, Component)]
    #[vixen(isotope = u32)]
    struct Attribute(i32);

    let mut attributes = world.isotopes_mut::<Attribute>();
    attributes.insert(hero, 7, Attribute(12))?;
    attributes.get_or_add(hero, 4_000_000_000)?.0 += 1; // starts as zeroes

    let attributes = world.isotopes::<Attribute>();
    assert_eq!(attributes.of(hero).count(), 2); // one entity's, by key
    assert_eq!(attributes.with_key(7).count(), 1); // one key's, over all entities
    // ANCHOR_END: isotopes
    Ok(())
}

#[test]
fn kinds() -> Result<(), Box<dyn Error>> {
    let mut world = World::new();
    // ANCHOR: kinds
    #[derive(Kind)]
    struct Tank {
        position: Position,
        #[vixen(default)]
        health: Health,
        frozen: Option<Frozen>,
    }

    let tank: Handle<Tank> = world.spawn_kind::<Tank>(Position(3.0));
    world.view_mut(tank)?.get_mut::<Health>().current -= 10.0; // no `Option`
    assert!(world.view(tank)?.get::<Frozen>().is_none());
    assert!(world.remove::<Health>(tank.entity()).is_err());
    assert_eq!(world.query::<Entity>().filtered::<OfKind<Tank>>().single()?, tank.entity());
    // ANCHOR_END: kinds
    Ok(())
}

#[test]
fn systems() -> Result<(), Box<dyn Error>> {
    // ANCHOR: systems
    struct Poison(f32);

    fn sicken(mut healths: Query<&mut Health, Without<Frozen>>, poison: Res<Poison>) {
        healths.for_each(|health| health.current -= poison.0);
    }

    fn bury(healths: Query<(Entity, &Health)>, mut commands: Commands) {
        for (entity, _) in healths.iter().filter(|(_, health)| health.current <= 0.0) {
            commands.despawn(entity);
        }
    }

    let mut world = World::new();
    world.insert_resource(Poison(60.0));
    world.spawn(Health::default_value());

    let mut schedule = Schedule::new().add_system(sicken).add_system(bury);
    println!("{schedule}"); // its stages, and what each system waits for
    schedule.run(&mut world)?;
    schedule.run(&mut world)?;
    assert!(world.is_empty());
    // ANCHOR_END: systems
    Ok(())
}

#[test]
fn editing_by_name() -> Result<(), Box<dyn Error>> {
    let mut world = World::new();
    let entity = world.spawn(());
    // ANCHOR: by_name
    for component in world.addable(entity) {
        println!("{}, with a default: {}", component.name(), component.has_default());
    }
    world.add_fresh(entity, "Health")?;
    world.set_field(entity, "Health.current", 80)?; // fires `on_set`
    assert_eq!(world.field(entity, "Health.maximum")?, Value::Float(100.0));

    let error = world.set_field(entity, "Health.curent", 1).unwrap_err();
    assert!(error.to_string().contains("did you mean `current`?"));
    // ANCHOR_END: by_name
    Ok(())
}

#[test]
fn snapshots() {
    let mut world = World::new();
    let hero = world.spawn(Health::default_value());
    // ANCHOR: snapshots
    let mut snapshot = Snapshot::new();
    world.snapshot_into(&mut snapshot); // reuses its buffers
    let checksum = world.checksum();

    world.get_mut::<Health>(hero).unwrap().current = 1.0;
    let difference = snapshot.first_difference(&world.snapshot()).unwrap();
    assert_eq!((difference.component(), difference.field()), (Some("Health"), Some("current")));

    world.restore(&snapshot);
    assert_eq!(world.checksum(), checksum);
    // ANCHOR_END: snapshots
}

#[test]
fn a_first_hook() -> Result<(), Box<dyn Error>> {
    let mut world = World::new();
    // ANCHOR: first_hook
    struct Fallen(u32);

    world.insert_resource(Fallen(0));
    world.on_remove::<Health>(|world, _entity| world.resource_mut::<Fallen>().unwrap().0 += 1);

    let guard = world.spawn(Health::default_value());
    world.despawn(guard)?;
    assert_eq!(world.resource::<Fallen>()?.0, 1);
    // ANCHOR_END: first_hook
    Ok(())
}

#[test]
fn parallel_commands() -> Result<(), Box<dyn Error>> {
    // ANCHOR: parallel_commands
    fn wither(mut plants: Query<(Entity, &mut Health)>, mut commands: Commands) {
        plants.par_for_each_with(&mut commands, |(plant, health), commands| {
            health.current -= 1.0;
            if health.current <= 0.0 {
                commands.despawn(plant);
            }
        });
    }
    // ANCHOR_END: parallel_commands
    let mut world = World::new();
    world.spawn_batch([Health::zeroed(), Health::default_value()]);
    world.run(wither)?;
    assert_eq!(world.len(), 1);
    Ok(())
}
