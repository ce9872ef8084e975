//! Nested prefabs and a level at mixed revisions, with a model of what they mean today.

use std::collections::BTreeMap;

use proptest::collection::vec;
use proptest::option;
use proptest::prelude::*;
use proptest::sample::select;

use super::migrations::*;

const FILES: usize = 3;

/// The numbers `x` and `y`, the length of the word, and which entity is the ally.
#[derive(Clone, Debug)]
struct Recipe([Option<usize>; 4]);

#[derive(Clone, Debug)]
enum Say {
    Whole(Recipe),
    SetWhole(Recipe),
    SetFields(Recipe),
    Remove,
}

type Says = BTreeMap<&'static str, Say>;

#[derive(Clone, Debug)]
struct Layer {
    revision: usize,
    /// Whether its top is the instance.
    is_variant: bool,
    uses_the_alias: bool,
    /// For each entity, in order.
    says: Vec<Says>,
}

/// Each file has an instance of the one before it.
#[derive(Clone, Debug)]
pub struct History {
    script: Script,
    layers: [Layer; FILES],
}

pub fn history() -> impl Strategy<Value = History> {
    let recipe = || {
        let piece = |chance| option::weighted(chance, 1..40_usize);
        [piece(0.7), piece(0.6), piece(0.3), piece(0.4)].prop_map(Recipe)
    };
    let layer = move || {
        let say = prop_oneof![
            2 => recipe().prop_map(Say::Whole),
            1 => recipe().prop_map(Say::SetWhole),
            3 => recipe().prop_map(Say::SetFields),
            1 => Just(Say::Remove),
        ];
        let says = vec(proptest::collection::btree_map(select(COMPONENTS), say, 0..4), FILES + 1);
        (0..=REVISION, any::<bool>(), any::<bool>(), says).prop_map(
            |(revision, is_variant, uses_the_alias, says)| Layer {
                revision,
                is_variant,
                uses_the_alias,
                says,
            },
        )
    };
    (script(), [layer(), layer(), layer()]).prop_map(|(script, mut layers)| {
        let mut revisions = layers.each_ref().map(|layer| layer.revision);
        revisions.sort_unstable();
        for (layer, revision) in layers.iter_mut().zip(revisions) {
            layer.revision = revision;
        }
        History { script, layers }
    })
}

#[derive(Clone, Default)]
struct Member {
    id: String,
    parent: Option<String>,
    components: Components,
}

impl Member {
    /// As it is in the instance `instance` of a prefab whose top is `top`.
    fn within(&self, top: &str, instance: &str) -> Self {
        let renamed = |id: &str| match id.strip_prefix(top) {
            Some(rest) => format!("{instance}{rest}"),
            None => format!("{instance}/{id}"),
        };
        let mut components = self.components.clone();
        for leaf in components.values_mut().flat_map(Fields::values_mut) {
            if let Leaf::Ally(id) = leaf {
                *id = renamed(id);
            }
        }
        Self { id: renamed(&self.id), parent: self.parent.as_deref().map(renamed), components }
    }

    fn parent_key(&self) -> String {
        self.parent.as_ref().map_or(String::new(), |parent| format!(", parent: {parent:?}"))
    }
}

impl Leaf {
    fn spell(&self) -> String {
        match self {
            Self::Number(number) => number.to_string(),
            Self::Word(length) => format!("{:?}", "w".repeat(*length)),
            Self::Ally(id) => format!("{id:?}"),
        }
    }
}

impl Layer {
    fn fields(
        &self,
        component: &str,
        Recipe([x, y, word, ally]): &Recipe,
        ids: &[String],
    ) -> Fields {
        let number = |number: &Option<usize>| number.map(|number| Leaf::Number(number as i32));
        let word =
            word.filter(|_| self.revision == 0 && component == COMPONENTS[0]).map(Leaf::Word);
        let ally = ally.map(|pick| Leaf::Ally(ids[pick % ids.len()].clone()));
        let all = [("x", number(x)), ("y", number(y)), (WORD, word), (ALLY, ally)];
        all.into_iter().filter_map(|(name, leaf)| Some((name, leaf?))).collect()
    }

    fn name<'n>(&self, field: &'n str) -> &'n str {
        if field == "x" && self.uses_the_alias { "once_x" } else { field }
    }

    fn spell(&self, fields: &Fields) -> String {
        let entries =
            fields.iter().map(|(name, leaf)| format!("{}: {}", self.name(name), leaf.spell()));
        format!("({})", Vec::from_iter(entries).join(", "))
    }

    /// Changes `member` as a row says, and returns the keys that say so.
    fn say(&self, member: &mut Member, says: &Says, ids: &[String]) -> String {
        let [mut components, mut sets, mut removals] = [const { Vec::new() }; 3];
        for (&name, say) in says {
            let is_there = member.components.contains_key(name);
            match say {
                Say::Remove => {
                    removals.extend(member.components.remove(name).map(|_| name.to_owned()))
                }
                Say::SetFields(recipe) if is_there => {
                    for (field, leaf) in self.fields(name, recipe, ids) {
                        sets.push(format!("\"{name}.{}\": {}", self.name(field), leaf.spell()));
                        member.components.entry(name).or_default().insert(field, leaf);
                    }
                }
                Say::Whole(recipe) | Say::SetWhole(recipe) | Say::SetFields(recipe) => {
                    let fields = self.fields(name, recipe, ids);
                    let list = if is_there && matches!(say, Say::SetWhole(_)) {
                        &mut sets
                    } else {
                        &mut components
                    };
                    list.push(format!("{name:?}: {}", self.spell(&fields)));
                    member.components.insert(name, fields);
                }
            }
        }
        let mut keys = String::new();
        for (start, items, end) in [
            ("components: {", components, "}"),
            ("set: {", sets, "}"),
            ("remove: [", removals, "]"),
        ] {
            if !items.is_empty() {
                keys += &format!(", {start}{}{end}", items.join(", "));
            }
        }
        keys
    }
}

impl History {
    /// Has this thread's migrations be those of the story.
    pub fn begin(&self) {
        SCRIPT.set(self.script.clone());
    }

    fn migrate(&self, members: &mut [Member], from: usize, to: usize) {
        for member in members {
            for step in self.script[from..to].iter().flatten() {
                step.model(&mut member.components);
            }
        }
    }

    /// The files `0.ron`, `1.ron` and `2.ron`, and the flat text of the last at today's revision.
    pub fn files(&self) -> (BTreeMap<String, String>, String) {
        let mut files = BTreeMap::new();
        let mut members = Vec::<Member>::new();
        let mut revision = 0;
        for (index, layer) in self.layers.iter().enumerate() {
            self.migrate(&mut members, revision, layer.revision);
            revision = layer.revision;
            let prefab = std::mem::take(&mut members);
            // Every top has one id, so that a level's ids meet its prefabs'.
            let instance =
                if layer.is_variant { "top".to_owned() } else { format!("inner{index}") };
            if !layer.is_variant || prefab.is_empty() {
                members.push(Member { id: "top".to_owned(), ..Member::default() });
            }
            let first = members.len();
            members.extend(prefab.iter().map(|member| member.within("top", &instance)));
            if prefab.is_empty() {
                members.push(Member { id: "leaf".to_owned(), ..Member::default() });
            }
            if first == 1 {
                members[1].parent = Some("top".to_owned());
            }

            let ids = Vec::from_iter(members.iter().map(|member| member.id.clone()));
            let mut text = format!("(revision: {revision}, entities: [\n");
            for (position, (member, says)) in members.iter_mut().zip(&layer.says).enumerate() {
                let keys = layer.say(member, says, &ids);
                let Member { id, .. } = &*member;
                let parent = member.parent_key();
                text += &match position {
                    _ if prefab.is_empty() || position < first => {
                        format!("    (id: {id:?}{parent}{keys}),\n")
                    }
                    _ if position == first => {
                        format!("    (id: {id:?}, prefab: \"{}.ron\"{parent}{keys}),\n", index - 1)
                    }
                    _ => format!("    (part: {id:?}{keys}),\n"),
                };
            }
            files.insert(format!("{index}.ron"), text + "])");
        }

        self.migrate(&mut members, revision, REVISION);
        let mut flat = format!("(revision: {REVISION}, entities: [\n");
        for member in &members {
            let entries = member
                .components
                .iter()
                .map(|(name, fields)| format!("{name}: {}", self.layers[0].spell(fields)));
            let components = Vec::from_iter(entries).join(", ");
            flat += &format!(
                "    (id: {:?}{}, components: {{{components}}}),\n",
                member.id,
                member.parent_key()
            );
        }
        (files, flat + "])")
    }
}
