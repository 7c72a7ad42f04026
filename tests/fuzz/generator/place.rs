//! Variables and their parts.

use crate::scope::{Access, Generator};
use crate::types::{Type, USIZE};

#[derive(Clone)]
pub struct Place {
    /// The variable that it is a part of.
    pub root: String,
    pub text: String,
    pub ty: Type,
}

/// Lists `place` and all its parts, with holes for indices.
fn parts(place: Place, found: &mut Vec<Place>) {
    // Fields and indices see through references.
    let base = place.text.trim_start_matches('*');
    let mut part = |text: String, ty: &Type| {
        let (root, ty) = (place.root.clone(), ty.clone());
        parts(Place { root, text, ty }, found);
    };
    match &place.ty {
        Type::Tuple(fields) => {
            for (index, ty) in fields.iter().enumerate() {
                part(format!("{base}.{index}"), ty);
            }
        }
        Type::Struct(record) => {
            for (name, ty) in &record.fields {
                part(format!("{base}.{name}"), ty);
            }
        }
        Type::Array(element, len) => part(format!("{base}[${len}]"), element),
        Type::Slice(element) => part(format!("{base}[$4 % {base}.len()]"), element),
        _ => {}
    }
    found.push(place);
}

impl Generator {
    /// A place whose type `fits`. Locals are likelier than the input.
    pub fn place(&mut self, access: Access, fits: impl Fn(&Type) -> bool) -> Option<Place> {
        let mut found = Vec::new();
        for variable in self.visible().filter(|it| it.access >= access) {
            let (root, ty) = (variable.name.clone(), variable.ty.clone());
            let text = format!("{}{root}", if variable.is_reference { "*" } else { "" });
            parts(Place { root, text, ty }, &mut found);
        }
        found.retain(|it| fits(&it.ty) && it.ty.to_string() != "Data");
        let is_local = |place: &Place| !matches!(&*place.root, "input" | "state" | "TABLE");
        if found.iter().any(is_local) && self.chance(70) {
            found.retain(is_local);
        }
        if found.is_empty() {
            return None;
        }
        let mut place = self.pick(&found);
        place.text = self.pure(|this| this.fill(&place.text, &USIZE));
        Some(place)
    }

    /// An index that is nearly always below `len`.
    pub fn index(&mut self, len: usize) -> String {
        if self.is_exhausted() || self.chance(55) {
            return self.below(len).to_string();
        }
        let template = match self.below(4) {
            _ if self.dares() => format!("$i as usize % {}", len + 1),
            0 => format!("($n as usize).min({})", len - 1),
            1 if len > 1 => "$C as usize".into(),
            _ => format!("$i as usize % {len}"),
        };
        self.deeper(|this| this.fill(&template, &USIZE))
    }

    /// An array, a slice or a part of one, which is not empty, and its elements' type.
    pub fn sequence(&mut self, access: Access, of: Option<&Type>) -> Option<(Place, Type)> {
        let mut place = self.place(access, |ty| match ty {
            Type::Array(element, _) | Type::Slice(element) => of.is_none_or(|of| **element == *of),
            _ => false,
        })?;
        let base = place.text.trim_start_matches('*');
        let (element, range) = match &place.ty {
            Type::Array(element, len) => {
                let range = match self.below(5) {
                    _ if self.dares() => format!("${len}..$i as usize % 6"),
                    0 => format!("${len}.."),
                    1 => format!("..=${len}"),
                    2 => format!("${len}..{len}"),
                    3 => format!("0..${len} + 1"),
                    _ => "..".into(),
                };
                (element, range)
            }
            Type::Slice(element) => (element, format!("{base}.len() / 2..")),
            _ => unreachable!(),
        };
        let element = (**element).clone();
        // A range is evaluated while the sequence is borrowed.
        let range = self.pure(|this| {
            this.lend(&place.root, access);
            this.fill(&range, &USIZE)
        });
        let is_whole = matches!(place.ty, Type::Slice(_)) && access == Access::Write;
        place.text = format!("{base}[{}]", if is_whole { ".." } else { &range });
        Some((place, element))
    }
}
