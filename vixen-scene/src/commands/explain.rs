//! Finding the lines that give a value.

use std::fmt::{self, Display};
use std::path::{Path, PathBuf};

use vixen_ecs::__dynamic::path;
use vixen_ecs::{Reflect, registry};

use crate::contents::{ByEntity, Name, Printer};
use crate::diagnostic::{Diagnostic, SceneError, Source};
use crate::document::{Document, WrittenEntity};
use crate::file::SceneFile;
use crate::resolve::layout::written_at;
use crate::resolve::{Resolved, set_route, values_of};
use crate::syntax::Node;

/// A value as it loads, and where it comes from. It prints as the command `explain` does.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Explanation {
    value: String,
    givers: Vec<Giver>,
}

/// A line that gives a value or a piece of it, or that leaves it out.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Giver {
    file: Option<PathBuf>,
    line: usize,
    path: String,
    is_omitted: bool,
}

impl Explanation {
    /// The value, as a file would have it.
    pub fn value(&self) -> &str {
        &self.value
    }

    /// The overrides of pieces of the value, from the outermost file on. The last gives all the rest.
    pub fn givers(&self) -> &[Giver] {
        &self.givers
    }
}

impl Giver {
    /// `None` for a text that has no file.
    pub fn file(&self) -> Option<&Path> {
        self.file.as_deref()
    }

    /// It counts from 1, and is 0 in a binary file.
    pub fn line(&self) -> usize {
        self.line
    }

    /// What it gives, such as `Light.colour.x`.
    pub fn path(&self) -> &str {
        &self.path
    }

    /// Whether the line leaves the value out, which makes that zero.
    pub fn is_omitted(&self) -> bool {
        self.is_omitted
    }
}

impl Display for Explanation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}", self.value)?;
        for Giver { file, line, path, is_omitted } in &self.givers {
            let file = file.as_deref().unwrap_or("text".as_ref()).display();
            if *is_omitted {
                writeln!(f, "{file}:{line}: omits {path}, so it is zero")?;
            } else {
                writeln!(f, "{file}:{line}: gives {path}")?;
            }
        }
        Ok(())
    }
}

/// A value, and the place in it that is asked about.
#[derive(Clone, Copy)]
struct Question<'a> {
    name: &'a Name,
    value: &'a dyn Reflect,
    route: &'a [usize],
}

/// The text that gives what lies at a route, or the nearest around it and `true` if that omits it.
type Answer<'t> = (Vec<usize>, Node<'t>, bool);

impl Question<'_> {
    /// `node` is the text of what lies at the first `depth` steps of the route.
    fn within<'t>(self, depth: usize, node: Node<'t>) -> Answer<'t>
    where
        Self: 't,
    {
        let value = path::follow(self.value, &self.route[..depth]).expect("it was resolved");
        let rest = &self.route[depth..];
        let written = (0..=rest.len())
            .rev()
            .find_map(|end| Some((end, written_at(value, node, &rest[..end])?)));
        let (end, node) = written.unwrap_or((0, node));
        (self.route.to_vec(), node, end < rest.len())
    }

    /// What one row says. The answers are complete unless the last is about less than was asked.
    fn ask<'t>(self, row: &WrittenEntity<'t>) -> Vec<Answer<'t>>
    where
        Self: 't,
    {
        let values = self
            .name
            .ty()
            .and_then(|ty| values_of(row, ty))
            .into_iter()
            .flat_map(|(_, values)| values);
        if let Some((_, node)) = values.into_iter().find(|(own, _)| own.as_ref() == Some(self.name))
        {
            return vec![self.within(0, node)];
        } else if !row.inherits() {
            return vec![(self.route.to_vec(), row.kind.unwrap_or(row.node), true)];
        }
        let mut answers = Vec::new();
        for (key, node) in row.sets() {
            match set_route(key, |name| Some(self.value).filter(|_| name == self.name)) {
                Some((_, route)) if self.route.starts_with(&route) => {
                    return vec![self.within(route.len(), node)];
                }
                Some((_, route)) if route.starts_with(self.route) => {
                    answers.push((route, node, false))
                }
                _ => {}
            }
        }
        answers
    }
}

impl SceneFile {
    /// The value at `path` in the entity `id`, and the file and line that give it or omit it. It
    /// follows the prefabs. The id `resources` stands for the file's resources, unless an entity has it.
    ///
    /// ```standalone_crate
    /// # use {bytemuck::Zeroable, vixen_ecs::prelude::*};
    /// #[derive(Clone, Zeroable, Component)]
    /// struct Light { intensity: f32, range: f32 }
    ///
    /// let text = r#"(entities: [(id: "lamp", components: {Light: (intensity: 5)})])"#;
    /// let range = vixen_scene::SceneFile::from_ron(text).explain("lamp", "Light.range")?;
    /// assert!(range.value() == "0.0" && range.givers()[0].is_omitted());
    /// # Ok::<(), vixen_scene::SceneError>(())
    /// ```
    ///
    /// # Errors
    /// If the scene has errors, or no such value.
    pub fn explain(&self, id: &str, path: &str) -> Result<Explanation, SceneError> {
        let scene = self.load(&self.text, &[])?;
        let entity = ByEntity::new(&scene.contents).entity_with(id);
        if entity.is_none() && id != super::rows::RESOURCES {
            return Err(self.no_entity(id));
        }
        self.explain_in(&scene, entity, path)
    }

    /// `scene` is what this file loads as. With no `entity` it is about the resources.
    pub(crate) fn explain_in(
        &self,
        scene: &Resolved,
        entity: Option<usize>,
        path: &str,
    ) -> Result<Explanation, SceneError> {
        let id = match entity {
            Some(entity) => scene.contents.ids[entity].clone(),
            None => Some(super::rows::RESOURCES.into()),
        };
        let refuse =
            |why: &dyn Display| self.refuse(Diagnostic::error(why).within(id.clone(), path));
        let (holders, (name, fields)) = if entity.is_some() {
            (ByEntity::new(&scene.contents), Name::split(path).map_err(|error| refuse(&error))?)
        } else {
            let (name, fields) = path.split_at(path.find(['.', '[']).unwrap_or(path.len()));
            let info = registry().resource(name).map_err(|error| refuse(&error))?;
            let name = Name::Component(info.component_type());
            (ByEntity::new(scene.contents.resources()), (name, fields))
        };
        let found = holders.named(entity.unwrap_or(0), &name);
        let (_, value) = found.ok_or_else(|| {
            refuse(&format_args!("there is no `{name}` here; `show` prints what there is"))
        })?;
        let route = path::resolve(value, fields).map_err(|error| refuse(&error))?;
        let piece = path::follow(value, &route).expect("it was resolved");
        let printer = Printer { ids: &scene.contents.ids, ..Printer::PLAIN };
        let question = Question { name: &name, value, route: &route };
        let mut givers = Vec::new();
        self.add_givers(scene, entity, question, &name, &mut givers)?;
        Ok(Explanation { value: printer.spell(piece), givers })
    }

    fn add_givers(
        &self,
        scene: &Resolved,
        entity: Option<usize>,
        question: Question<'_>,
        shown: &Name,
        givers: &mut Vec<Giver>,
    ) -> Result<(), SceneError> {
        let (text, places) = self.current_text()?;
        let document =
            Document::parse(Source { text: &text, ..self.source() }, self.options.limits)?;
        let row = match entity {
            Some(_) => scene
                .subjects()
                .iter()
                .position(|&subject| subject == entity)
                .and_then(|item| document.entities().nth(item)),
            None => document.resources(),
        };
        let spell = |route: &[usize]| format!("{shown}{}", path::spell(question.value, route));
        for (route, node, is_omitted) in row.iter().flat_map(|row| question.ask(row)) {
            let line = 1 + self.text[..places.in_file(node.span()).start].matches('\n').count();
            givers.push(Giver { file: self.path.clone(), line, path: spell(&route), is_omitted });
            if route == question.route {
                return Ok(());
            }
        }
        let Some((prefab, position)) = entity.and_then(|entity| scene.base(entity)) else {
            return Ok(());
        };
        let name = match question.name {
            Name::Edge(ty, id) => {
                let end =
                    ByEntity::new(&scene.contents).entity_with(id).and_then(|end| scene.base(end));
                Name::Edge(
                    ty,
                    end.and_then(|(_, end)| prefab.contents.ids[end].clone()).unwrap_or(id.clone()),
                )
            }
            other => other.clone(),
        };
        let file = prefab.file.as_deref().expect("it was loaded");
        if prefab.text_hash.is_none() {
            givers.push(Giver {
                file: Some(file.into()),
                line: 0,
                path: spell(question.route),
                is_omitted: false,
            });
            return Ok(());
        }
        let question = Question { name: &name, ..question };
        Self::read_over(&self.overlay, file, self.options)?.add_givers(
            prefab,
            Some(position),
            question,
            shown,
            givers,
        )
    }
}
