//! Reading `#[vixen(..)]` and doc comments.

use proc_macro2::Span;
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{
    Attribute, Error, Expr, ExprCall, ExprLit, ExprRange, Ident, Lit, LitStr, Meta, RangeLimits,
    Result, Type,
};

/// Every attribute. The caller says which of them are allowed where it reads.
#[derive(Default)]
pub struct Attributes {
    pub name: Option<String>,
    pub aliases: Vec<String>,
    pub retired: Vec<LitStr>,
    pub transient: bool,
    pub sparse: bool,
    pub tracked: bool,
    pub isotope: Option<Type>,
    pub relation: bool,
    pub exclusive: bool,
    pub despawn_with_target: bool,
    pub replicated: bool,
    pub skip: bool,
    pub private: bool,
    pub precision: Option<Expr>,
    pub recursive: bool,
    pub colour: bool,
    /// Its least and its greatest number.
    pub range: Option<[Expr; 2]>,
    /// The path of the file that its text names, with `{}` for the text.
    pub file: Option<LitStr>,
    pub default: bool,
    pub init: Option<ExprCall>,
    pub docs: String,
}

impl Attributes {
    /// `place` completes "an attribute of ..".
    pub fn read(attributes: &[Attribute], place: &str, allowed: &[&str]) -> Result<Self> {
        let mut found = Self { docs: docs(attributes), ..Self::default() };
        let mut seen = Vec::new();
        for attribute in attributes.iter().filter(|attribute| attribute.path().is_ident("vixen")) {
            attribute.parse_nested_meta(|meta| {
                let word = meta.path.require_ident()?.to_string();
                if !allowed.contains(&word.as_str()) {
                    let advice = if word == "default" {
                        "a component declares one with `impl DefaultComponent`".to_owned()
                    } else {
                        format!("expected one of `{}`", allowed.join("`, `"))
                    };
                    return Err(
                        meta.error(format!("`{word}` is not an attribute of {place}; {advice}"))
                    );
                }
                if word != "alias" && word != "retired" && seen.contains(&word) {
                    return Err(meta.error(format!("`{word}` is given twice")));
                }
                match word.as_str() {
                    "name" => found.name = Some(non_empty(&meta.value()?.parse()?)?),
                    "alias" => found.aliases.push(non_empty(&meta.value()?.parse()?)?),
                    "retired" => found.retired.push(meta.value()?.parse()?),
                    "isotope" => found.isotope = Some(meta.value()?.parse()?),
                    "init" => match meta.value()?.parse()? {
                        Expr::Call(call) => found.init = Some(call),
                        other => {
                            return Err(Error::new(
                                other.span(),
                                "expected a call, as in `init = armour_for(health)`",
                            ));
                        }
                    },
                    "transient" => found.transient = true,
                    "sparse" => found.sparse = true,
                    "tracked" => found.tracked = true,
                    "relation" => found.relation = true,
                    "exclusive" => found.exclusive = true,
                    "despawn_with_target" => found.despawn_with_target = true,
                    "colour" => found.colour = true,
                    "range" => found.range = Some(ends(meta.value()?.parse()?)?),
                    "file" => found.file = Some(pattern(meta.value()?.parse()?)?),
                    "recursive" => found.recursive = true,
                    "replicated" => found.replicated = true,
                    "private" => found.private = true,
                    "precision" => found.precision = Some(meta.value()?.parse()?),
                    "skip" => found.skip = true,
                    _ => found.default = true,
                }
                seen.push(word);
                Ok(())
            })?;
        }
        Ok(found)
    }

    /// The name in files of what these attributes are on.
    pub fn name_or(&self, ident: &Ident) -> String {
        self.name.clone().unwrap_or_else(|| ident.unraw().to_string())
    }
}

fn pattern(path: LitStr) -> Result<LitStr> {
    if path.value().matches("{}").count() == 1 {
        return Ok(path);
    }
    Err(Error::new_spanned(
        path,
        "expected one `{}` where the text goes, as in `file = \"assets/{}\"`",
    ))
}

fn ends(range: Expr) -> Result<[Expr; 2]> {
    match range {
        Expr::Range(ExprRange {
            start: Some(start),
            limits: RangeLimits::Closed(_),
            end: Some(end),
            ..
        }) => Ok([*start, *end]),
        other => Err(Error::new_spanned(other, "expected both ends, as in `range = 0.0..=1.0`")),
    }
}

fn non_empty(literal: &LitStr) -> Result<String> {
    let name = literal.value();
    if name.is_empty() {
        Err(Error::new(literal.span(), "a name cannot be empty"))
    } else {
        Ok(name)
    }
}

fn docs(attributes: &[Attribute]) -> String {
    let lines = attributes.iter().filter_map(|attribute| match &attribute.meta {
        Meta::NameValue(doc) if doc.path.is_ident("doc") => match &doc.value {
            Expr::Lit(ExprLit { lit: Lit::Str(line), .. }) => Some(line.value().trim().to_owned()),
            _ => None,
        },
        _ => None,
    });
    lines.collect::<Vec<_>>().join("\n").trim().to_owned()
}

/// The names and aliases of one set of fields or variants, which a file must be able to tell apart.
#[derive(Default)]
pub struct Names(Vec<String>);

impl Names {
    pub fn claim(&mut self, name: &str, aliases: &[String], span: Span) -> Result<()> {
        for name in aliases.iter().map(String::as_str).chain([name]) {
            if self.0.iter().any(|known| known == name) {
                return Err(Error::new(
                    span,
                    format!(
                        "`{name}` would name two things in a file; remove the alias or the `retired`"
                    ),
                ));
            }
            self.0.push(name.to_owned());
        }
        Ok(())
    }
}
