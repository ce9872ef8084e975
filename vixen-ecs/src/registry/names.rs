//! Finding an entry by its name or an alias, and advice where there is none.

use rustc_hash::FxHashMap;

use super::{ComponentInfo, registry};
use crate::error::{Error, ErrorKind};
use crate::suggest;

pub(super) struct Names {
    noun: &'static str,
    pub(super) sorted: Vec<&'static ComponentInfo>,
    bearers: FxHashMap<&'static str, Vec<&'static ComponentInfo>>,
    /// The length of the longest name or alias.
    longest: usize,
}

impl Names {
    pub(super) fn new(noun: &'static str, sorted: Vec<&'static ComponentInfo>) -> Self {
        let mut bearers = FxHashMap::<_, Vec<&ComponentInfo>>::default();
        for &info in &sorted {
            // An alias counts like a name: were the name to win, old files would change meaning.
            for name in [&info.name].into_iter().chain(info.aliases) {
                let list = bearers.entry(*name).or_default();
                if !list.iter().any(|other| other.component_type() == info.component_type()) {
                    list.push(info);
                }
            }
        }
        let longest = bearers.keys().map(|name| name.len()).max().unwrap_or(0);
        Self { noun, sorted, bearers, longest }
    }

    pub(super) fn find(&self, name: &str) -> Option<Result<&'static ComponentInfo, Error>> {
        Some(match self.bearers.get(name)?[..] {
            [info] => Ok(info),
            ref several => {
                let types: Vec<_> =
                    several.iter().map(|info| info.component_type().type_name).collect();
                let message = format_args!(
                    "`{name}` is the name of `{}`; rename one with `#[vixen(name = \"..\")]`",
                    types.join("` and of `")
                );
                Err(Error::new(ErrorKind::AmbiguousName, message))
            }
        })
    }

    /// A name may itself contain dots, so the longest one that is known wins.
    pub(super) fn split<'a>(&self, path: &'a str) -> (&'a str, &'a str) {
        let ends = || path.match_indices(['.', '[']).map(|(end, _)| end).chain([path.len()]);
        let known = ends().rfind(|&end| end <= self.longest && self.find(&path[..end]).is_some());
        path.split_at(known.or(ends().next()).unwrap_or(0))
    }

    pub(super) fn get(&self, name: &str) -> Result<&'static ComponentInfo, Error> {
        self.find(name).unwrap_or_else(|| {
            if self.noun == "component" && registry().transients().any(|info| info.name == name) {
                let message = format_args!(
                    "`{name}` is transient, so no file or path can name it; take `transient` off its \
                     type, or leave it to code"
                );
                return Err(Error::new(ErrorKind::UnknownName, message));
            }
            let without_path = name.rsplit("::").next().unwrap_or(name);
            let advice = match suggest::nearest(
                without_path,
                self.sorted.iter().map(|info| info.name),
            ) {
                _ if registry().find_kind(name).is_some() => {
                    format!("it is a kind, written as `kind: {name}`")
                }
                _ if registry().find_resource(name).is_some() => {
                    "it is a resource, written in the scene's `resources: {..}`".to_owned()
                }
                _ if registry().find(name).is_some() => {
                    "it is a component, written in an entity's `components: {..}`".to_owned()
                }
                _ if self.find(&format!("Vixen{without_path}")).is_some() => {
                    format!("did you mean `Vixen{without_path}`?")
                }
                Some(nearest) => format!("did you mean `{nearest}`?"),
                None if self.noun == "resource" && name.starts_with("VixenEvents<") => {
                    "the save has unread events of a type that does not derive `Event` here; give \
                     the type its old name as an `alias`, or `take` this in a migration"
                        .to_owned()
                }
                None if self.noun == "resource" => {
                    "only one that derives `Resource` has a name in files".to_owned()
                }
                None => {
                    "a type from a crate that the program never names needs `use that_crate as _;`"
                        .to_owned()
                }
            };
            Err(Error::new(
                ErrorKind::UnknownName,
                format_args!("unknown {} `{name}`; {advice}", self.noun),
            ))
        })
    }
}
