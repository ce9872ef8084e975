//! A value as words, which is how it travels. A private field has none.

use vixen_ecs::__dynamic::walk::{self, Group, Look};
use vixen_ecs::__dynamic::{AnyComponent, Leaf, LeafMut, Number, NumberMut, NumberType, Opaque};
use vixen_ecs::{Entity, FieldInfo, Reflect};

use super::MOST_WORDS;
use super::outline::Outline;
use super::scale::Scale;
use crate::binary::DEEPEST_RECURSION;
use crate::contents::Budget;

fn is_wide(ty: NumberType) -> bool {
    matches!(ty, NumberType::I128 | NumberType::U128)
}

/// The field that the child at `index` is, unless it is an element.
#[inline]
fn field_of(value: &dyn Reflect, group: Group, index: usize) -> Option<&'static FieldInfo> {
    match group {
        Group::Newtype => value.info().fields().first(),
        _ => group.fields()?.list.get(index),
    }
}

/// In the text of a `Foreign`, this stands for the reference at an index of those that follow the text.
fn stand_in(index: usize) -> Entity {
    Entity::from_bits(1 << 32 | index as u64)
}

pub(super) struct WordWriter<'w, Refer> {
    pub(super) words: &'w mut Vec<u64>,
    /// Is told of each reference and of the position of its word, and says whether it is sent.
    pub(super) refer: Refer,
}

impl<Refer: FnMut(Entity, usize) -> bool> WordWriter<'_, Refer> {
    /// It fails with the cause.
    #[inline]
    pub(super) fn value(&mut self, value: &dyn Reflect, outline: &Outline) -> Result<(), String> {
        self.outlined(value, outline)?;
        if self.words.len() > MOST_WORDS {
            return Err(format!(
                "it makes for more than {MOST_WORDS} numbers in one entity or one tick"
            ));
        }
        Ok(())
    }

    pub(super) fn reference(&mut self, entity: Entity) {
        let is_sent = !entity.is_none() && (self.refer)(entity, self.words.len());
        self.words.push(if is_sent { entity.to_bits() } else { 0 });
    }

    /// Most values are leaves, so those take no call.
    #[inline(always)]
    fn outlined(&mut self, value: &dyn Reflect, outline: &Outline) -> Result<(), String> {
        match *outline {
            Outline::Leaf(scale) if let Some(leaf) = value.leaf() => self.leaf(leaf, scale),
            Outline::Choice(_) => {
                self.words.push(value.form() as u64);
                Ok(())
            }
            _ => self.outlined_group(value, outline),
        }
    }

    fn outlined_group(&mut self, value: &dyn Reflect, outline: &Outline) -> Result<(), String> {
        let mut child = |index, outline| self.outlined(walk::child(value, index), outline);
        match outline {
            Outline::Fields(fields) => {
                fields.iter().try_for_each(|(index, field)| child(*index, field))
            }
            Outline::Array(element, length) => {
                (0..*length).try_for_each(|index| child(index, element))
            }
            &Outline::Varying(scale) => self.piece(value, scale, DEEPEST_RECURSION),
            Outline::Leaf(_) | Outline::Choice(_) => Err("it is not as its type says".to_owned()),
        }
    }

    fn piece(&mut self, value: &dyn Reflect, scale: Scale, levels: usize) -> Result<(), String> {
        let group = match walk::look(value) {
            Look::Leaf(leaf) => return self.leaf(leaf, scale),
            Look::Group(group) => group,
        };
        let Some(levels) = levels.checked_sub(1) else {
            return Err(format!("its values are nested deeper than {DEEPEST_RECURSION}"));
        };
        if !group.is_fixed() {
            self.words.push(value.form() as u64);
        }
        for index in 0..group.count() {
            let field = field_of(value, group, index);
            if field.is_some_and(|field| field.is_private) {
                continue;
            }
            let start = self.words.len();
            if let Group::Map(_) = group
                && let Some(key) = walk::key(value, index)
            {
                self.piece(key, Scale::EXACT, levels)?;
            }
            self.piece(
                walk::child(value, index),
                field.map_or(scale, |field| scale.within(field)),
                levels,
            )?;
            // Every element takes a word, so that a count can be checked against the words left.
            if matches!(group, Group::List(_) | Group::Map(_)) && self.words.len() == start {
                self.words.push(0);
            }
        }
        Ok(())
    }

    #[inline]
    fn leaf(&mut self, leaf: Leaf<'_>, scale: Scale) -> Result<(), String> {
        match leaf {
            Leaf::Number(number, ty) => {
                self.words.push(scale.word_of(number));
                if is_wide(ty) {
                    self.words.push((number.identity() >> 64) as u64);
                }
            }
            Leaf::Bool(flag) => self.words.push(flag.into()),
            Leaf::Char(character) => self.words.push(character.into()),
            Leaf::Text(text) => self.text(text),
            Leaf::Entity(entity) => self.reference(entity),
            Leaf::Foreign(foreign) => return self.foreign(foreign),
        }
        Ok(())
    }

    fn text(&mut self, text: &str) {
        let word = |bytes: &[u8]| bytes.iter().rfold(0, |word, &byte| word << 8 | u64::from(byte));
        self.words.push(text.len() as u64);
        self.words.extend(text.as_bytes().chunks(size_of::<u64>()).map(word));
    }

    fn foreign(&mut self, foreign: &dyn Opaque) -> Result<(), String> {
        foreign.check()?;
        let references = foreign.references();
        let mut anonymous = foreign.boxed();
        anonymous.remap(|entity| references.binary_search(&entity).map_or(Entity::NONE, stand_in));
        self.text(&anonymous.text());
        self.words.push(references.len() as u64);
        references.into_iter().for_each(|entity| self.reference(entity));
        Ok(())
    }
}

/// For words that a [`WordReader`] has read before.
#[inline]
pub(super) fn write_valid(
    words: &[u64],
    value: &mut dyn AnyComponent,
    outline: &Outline,
    resolve: impl FnMut(Entity) -> Entity,
) {
    let reader = WordReader { words, resolve, budget: &mut Budget::of(u64::MAX) };
    value.reflect_mut().and_then(|value| reader.value(value, outline));
}

/// `None` means that the words are not valid, or need more than the budget.
pub(super) struct WordReader<'w, Resolve> {
    pub(super) words: &'w [u64],
    /// Gives the client's entity for the server's.
    pub(super) resolve: Resolve,
    pub(super) budget: &'w mut Budget,
}

impl<Resolve: FnMut(Entity) -> Entity> WordReader<'_, Resolve> {
    /// Writes onto `value`, whose private and skipped fields stay. The words must be just its own.
    #[inline]
    pub(super) fn value(mut self, value: &mut dyn Reflect, outline: &Outline) -> Option<()> {
        self.outlined(value, outline)?;
        if self.words.is_empty() { Some(()) } else { None }
    }

    #[inline]
    fn word(&mut self) -> Option<u64> {
        self.words.split_off_first().copied()
    }

    /// Of things that each take a word.
    fn count(&mut self) -> Option<usize> {
        usize::try_from(self.word()?).ok().filter(|&count| count <= self.words.len())
    }

    fn reference(&mut self) -> Option<Entity> {
        let entity = Entity::from_bits(self.word()?);
        Some(if entity.is_none() { entity } else { (self.resolve)(entity) })
    }

    #[inline(always)]
    fn outlined(&mut self, value: &mut dyn Reflect, outline: &Outline) -> Option<()> {
        match *outline {
            Outline::Leaf(scale) => match value.leaf_mut()? {
                LeafMut::Number(NumberMut::F32(place)) => {
                    self.word().map(|word| *place = scale.f32_of(word))
                }
                place => self.leaf(place, scale),
            },
            _ => self.outlined_group(value, outline),
        }
    }

    fn outlined_group(&mut self, value: &mut dyn Reflect, outline: &Outline) -> Option<()> {
        let mut child = |index, outline| self.outlined(value.child_mut(index)?, outline);
        match outline {
            Outline::Fields(fields) => {
                fields.iter().try_for_each(|(index, field)| child(*index, field))
            }
            Outline::Array(element, length) => {
                (0..*length).try_for_each(|index| child(index, element))
            }
            &Outline::Choice(count) => {
                let form = self.word().filter(|&form| form < count as u64)? as usize;
                // A variant may have a skipped field, which stays.
                if form != value.form() {
                    value.set_form(form);
                }
                Some(())
            }
            &(Outline::Varying(scale) | Outline::Leaf(scale)) => {
                self.piece(value, scale, DEEPEST_RECURSION)
            }
        }
    }

    fn piece(&mut self, value: &mut dyn Reflect, scale: Scale, levels: usize) -> Option<()> {
        if let Some(place) = value.leaf_mut() {
            return self.leaf(place, scale);
        }
        let levels = levels.checked_sub(1)?;
        let mut group = Group::of(value)?;
        let form = match group {
            Group::Newtype | Group::Struct(_) | Group::Array(_) => None,
            Group::Opt(_) => Some(self.word().filter(|&form| form <= 1)? as usize),
            Group::Variant(..) => {
                Some(self.word().filter(|&form| form < value.info().variants().len() as u64)?
                    as usize)
            }
            Group::List(_) | Group::Map(_) => {
                let length = self.count()?;
                self.budget.spend_on_children(value.info(), length)?;
                if let Group::Map(old) = group {
                    (0..old).rev().for_each(|index| value.remove_element(index));
                    return (0..length).try_for_each(|_| {
                        self.element(|reader| reader.entry(value, scale, levels))
                    });
                }
                Some(length)
            }
        };
        if let Some(form) = form.filter(|&form| form != value.form()) {
            value.set_form(form);
            group = Group::of(value)?;
        }
        for index in 0..group.count() {
            match field_of(value, group, index) {
                Some(field) if field.is_private => {}
                Some(field) => self.piece(value.child_mut(index)?, scale.within(field), levels)?,
                None if matches!(group, Group::List(_)) => {
                    self.element(|reader| reader.piece(value.child_mut(index)?, scale, levels))?
                }
                None => self.piece(value.child_mut(index)?, scale, levels)?,
            }
        }
        Some(())
    }

    fn element(&mut self, read: impl FnOnce(&mut Self) -> Option<()>) -> Option<()> {
        let left = self.words.len();
        read(self)?;
        if self.words.len() == left {
            self.word()?;
        }
        Some(())
    }

    /// Two keys that differ only in private fields are one here.
    fn entry(&mut self, map: &mut dyn Reflect, scale: Scale, levels: usize) -> Option<()> {
        let map = map.keyed_mut()?;
        let start = self.words;
        let mut is_key = false;
        let mut write_key = |key: &mut dyn Reflect| {
            self.words = start;
            is_key = self.piece(key, Scale::EXACT, levels).is_some();
        };
        let (_, place) = match map.find(&mut write_key) {
            Some(index) => map.entry_mut(index)?,
            None => map.add(&mut write_key)?,
        };
        if is_key { self.piece(place, scale, levels) } else { None }
    }

    #[inline]
    fn leaf(&mut self, place: LeafMut<'_>, scale: Scale) -> Option<()> {
        match place {
            LeafMut::Number(place) => return self.number(place, scale),
            LeafMut::Bool(place) => *place = self.word().filter(|&flag| flag <= 1)? == 1,
            LeafMut::Char(place) => *place = char::from_u32(self.word()?.try_into().ok()?)?,
            LeafMut::Text(place) => *place = self.text()?.as_str().into(),
            LeafMut::Entity(place) => *place = self.reference()?,
            LeafMut::Foreign(place) => return self.foreign(place),
        }
        Some(())
    }

    /// Only a `NonZero` refuses a word.
    #[inline]
    fn number(&mut self, place: NumberMut<'_>, scale: Scale) -> Option<()> {
        let word = self.word()?;
        let ty = place.number_type();
        let bits = if is_wide(ty) {
            u128::from(self.word()?) << 64 | u128::from(word)
        } else {
            word.into()
        };
        macro_rules! narrow {
            ($($variant:ident $type:ident $wide:ident;)*) => {
                match ty {
                    NumberType::F32 => Number::F32(scale.f32_of(word)),
                    NumberType::F64 => Number::F64(scale.f64_of(word)),
                    $(NumberType::$variant => Number::$wide(bits as $type as _),)*
                }
            };
        }
        let number = narrow! {
            U8 u8 Unsigned; U16 u16 Unsigned; U32 u32 Unsigned; U64 u64 Unsigned; U128 u128 Unsigned; Usize usize Unsigned;
            I8 i8 Signed; I16 i16 Signed; I32 i32 Signed; I64 i64 Signed; I128 i128 Signed; Isize isize Signed;
        };
        if place.set(number) { Some(()) } else { None }
    }

    fn text(&mut self) -> Option<String> {
        let length = usize::try_from(self.word()?).ok()?;
        let words = self.words.split_off(..length.div_ceil(size_of::<u64>()))?;
        self.budget.spend(length as u64)?;
        String::from_utf8(words.iter().flat_map(|word| word.to_le_bytes()).take(length).collect())
            .ok()
    }

    fn foreign(&mut self, place: &mut dyn Opaque) -> Option<()> {
        let size = place.read_ron(&self.text()?, self.budget.room()).ok()?;
        self.budget.spend(size)?;
        let references: Vec<_> =
            (0..self.count()?).map(|_| self.reference()).collect::<Option<_>>()?;
        place.remap(|stand_in| {
            references.get(stand_in.to_bits() as u32 as usize).copied().unwrap_or_default()
        });
        Some(())
    }
}
