//! What hooks, sparse components and isotopes cost the components that do not use them.

use bytemuck::Zeroable;
use peers::Workload;
use vixen_ecs::prelude::*;

use crate::markdown::{self, figure};
use crate::options::Options;
use crate::{Result, cases, vixen};

#[derive(Clone, Zeroable, Component)]
struct Watched(f32);

#[derive(Clone, Zeroable, Component)]
#[vixen(sparse)]
struct Burning(f32);

#[derive(Clone, Zeroable, Component)]
#[vixen(isotope = u8)]
struct Ammo(f32);

/// Makes one bystander in a world use a feature.
type Setting = fn(&mut World, Entity);

const SETTINGS: [(&str, Setting); 3] = [
    ("Plain", |_, _| {}),
    ("Hooks on another type", |world, bystander| {
        world.on_add::<Watched>(|_, _| {});
        world.on_set::<Watched>(|_, _| {});
        world.on_remove::<Watched>(|_, _| {});
        world.add::<Watched>(bystander).unwrap();
    }),
    ("Another type sparse, and an isotope", |world, bystander| {
        world.add::<Burning>(bystander).unwrap();
        world.isotopes_mut::<Ammo>().add(bystander, 0).unwrap();
    }),
];

fn could_be_slowed(workload: Workload) -> bool {
    use Workload::*;
    matches!(workload, Integrate { .. } | Double { .. } | SpawnBatch | SpawnEach)
        || matches!(workload, AddRemove(_) | Despawn)
}

pub fn print(options: &Options) -> Result<()> {
    let cases =
        options.filter.choose(cases::all().filter(|case| could_be_slowed(case.workload)))?;
    let names = SETTINGS.map(|(name, _)| name);
    markdown::print_header("Vixen, ns per entity", names.map(String::from));
    for case in cases {
        let totals = options.method.race(case.name, &names, |setting| {
            let (mut world, (_, prepare)) = (World::new(), SETTINGS[setting]);
            let bystander = world.spawn(());
            prepare(&mut world, bystander);
            vec![vixen::run(case.workload, world)]
        })?;
        let mut costs = totals.into_iter().flatten().map(|it| it / case.workload.size() as f64);
        let plain = costs.next().unwrap();
        let beside_plain =
            |cost| format!("{} ({:+.0}%)", figure(cost), (cost / plain - 1.0) * 100.0);
        markdown::print_row(case.name, [figure(plain)].into_iter().chain(costs.map(beside_plain)));
    }
    Ok(())
}
