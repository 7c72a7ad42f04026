//! Makes C identifiers of the user's names.

use rustc_hash::{FxHashMap, FxHashSet};

/// Words of C99, C11, their GNU dialects and OpenCL C, predefined macros in lower case, and the
/// built-ins that the printer itself calls. Types with a width are recognised by their stem.
const RESERVED: &str = "alignas alignof asm auto bool break case char complex const constant \
    constexpr continue default defined do double else enum extern false float for generic global \
    goto half if imaginary inline int kernel local long main nullptr pipe private quad register \
    restrict return short signed sizeof static static_assert struct switch true typedef typeof \
    typeof_unqual uchar uint ulong ulonglong uniform union unsigned ushort vec_step void volatile \
    while read_only write_only read_write linux unix i386 errno assert printf kernel_exec \
    enqueue_kernel thread_local memory_order memory_scope min max mul_hi copysign";

/// Families of built-ins, of drivers' macros, and of the printer's own names.
const RESERVED_PREFIXES: &str = "as_ atomic_ cl_ cles_ clk_ convert_ get_ memory_order_ \
    memory_scope_ pocl_ read_image rust_ typecl_ vload vstore write_image";

/// Drivers put a kernel's name in file names.
const LONGEST: usize = 48;

/// Hands out identifiers that differ from each other and from all that means something in C.
pub struct Namer {
    reserved: FxHashSet<&'static str>,
    taken: FxHashSet<String>,
    /// For each wanted name, its stem and how many names that has given.
    stems: FxHashMap<String, (String, usize)>,
}

impl Namer {
    /// A local name may hide a built-in function, unless it is one of those `called`.
    pub fn new(called: impl Iterator<Item = &'static str>) -> Self {
        Self {
            reserved: RESERVED.split(' ').chain(called).collect(),
            taken: FxHashSet::default(),
            stems: FxHashMap::default(),
        }
    }

    /// A new identifier that looks like `wanted`.
    pub fn name(&mut self, wanted: &str) -> String {
        if !self.stems.contains_key(wanted) {
            let mut stem = identifier(wanted);
            // Nothing that a driver defines ends in just one underscore.
            if self.is_reserved(&stem) {
                stem.push('_');
            }
            self.stems.insert(wanted.into(), (stem, 0));
        }
        let (stem, repeats) = self.stems.get_mut(wanted).expect("it was added");
        loop {
            *repeats += 1;
            let name = match *repeats {
                1 => stem.clone(),
                count => format!("{stem}_{count}"),
            };
            if self.taken.insert(name.clone()) {
                return name;
            }
        }
    }

    fn is_reserved(&self, name: &str) -> bool {
        let without_width = name.trim_end_matches(|c: char| c.is_ascii_digit() || c == 'x');
        let mut prefixes = RESERVED_PREFIXES.split(' ');
        // Macros start with a capital, and types end in `_t`.
        name.starts_with(|c: char| c.is_ascii_uppercase())
            || name.ends_with("_t")
            || self.reserved.contains(name)
            || self.reserved.contains(without_width)
            || prefixes.any(|prefix| name.starts_with(prefix))
    }
}

/// ASCII letters and digits with single underscores between them, starting with a letter.
fn identifier(text: &str) -> String {
    let text = text.strip_prefix("r#").unwrap_or(text);
    let mut spelled = String::new();
    for c in text.chars().take(LONGEST) {
        match c {
            _ if c.is_ascii_alphanumeric() => spelled.push(c),
            _ if c.is_alphanumeric() => spelled += &format!("u{:04x}", c as u32),
            _ => spelled.push('_'),
        }
    }
    spelled.truncate(LONGEST);
    let words: Vec<_> = spelled.split('_').filter(|word| !word.is_empty()).collect();
    let name = words.join("_");
    if name.starts_with(|c: char| c.is_ascii_alphabetic()) {
        name
    } else {
        format!("v{name}")
    }
}
