//! From JavaScript's pattern syntax to `fancy-regex`'s, spelling out whatever the two read differently.

const DIGIT: &str = "0-9";
const WORD: &str = "0-9A-Za-z_";
const SPACE: &str = r"\t-\r \x{a0}\x{1680}\x{2000}-\x{200a}\x{2028}\x{2029}\x{202f}\x{205f}\x{3000}\x{feff}";
const LINE_END: &str = r"\n\r\x{2028}\x{2029}";
const EVERYTHING: &str = r"\x{0}-\x{10ffff}";
const DEEPEST_GROUP: usize = 24;

#[derive(Clone, Copy, PartialEq)]
pub enum Refusal {
    Invalid,
    Unsupported,
}

use Refusal::{Invalid, Unsupported};

#[derive(Default)]
pub struct Translation {
    pub pattern: String,
    pub groups: Vec<Group>,
    /// Without the `u` flag it could match half of a surrogate pair.
    pub splits_pairs: bool,
    /// It ignores case by Unicode's rules, which are spelt out only for ASCII text.
    pub needs_ascii: bool,
    /// How many atoms it has, with counted repeats written out.
    pub weight: usize,
}

#[derive(Default)]
pub struct Group {
    pub name: Option<String>,
    /// JavaScript clears it on each turn of a loop, where other engines keep an earlier turn's text.
    pub may_be_stale: bool,
}

/// What the rest of the pattern needs to know about a part.
#[derive(Clone, Copy, Default)]
struct Part {
    consumes: bool,
    has_options: bool,
    weight: usize,
}

const ONE_CHARACTER: Part = Part { consumes: true, has_options: false, weight: 1 };

enum Item {
    Character(char),
    /// The inside of a class.
    Set(String),
}

struct Translator<'a> {
    rest: &'a str,
    flags: &'a str,
    depth: usize,
    /// The highest group that it refers back to.
    last_reference: usize,
    /// It cannot be translated, but reading goes on in case it is also invalid.
    is_unsupported: bool,
    out: Translation,
}

pub fn translate(source: &str, flags: &str) -> Result<Translation, Refusal> {
    if flags.contains('v') || (!flags.contains('u') && source.chars().any(|character| character.len_utf16() > 1)) {
        return Err(Unsupported);
    }
    let mut translator = Translator {
        rest: source,
        flags,
        depth: 0,
        last_reference: 0,
        is_unsupported: false,
        out: Translation::default(),
    };
    translator.emit(if flags.contains('y') { r"\G(?:" } else { "(?:" });
    let whole = translator.alternatives()?;
    translator.emit(")");
    let Translator { rest, last_reference, is_unsupported, mut out, .. } = translator;
    out.splits_pairs = !flags.contains('u') && (out.splits_pairs || !whole.consumes);
    out.needs_ascii = flags.contains('u') && flags.contains('i');
    out.weight = whole.weight;
    match rest {
        "" if flags.contains('u') && last_reference > out.groups.len() => Err(Invalid),
        "" if is_unsupported || (last_reference > 0 && out.groups.iter().any(|group| group.may_be_stale)) => {
            Err(Unsupported)
        }
        "" => Ok(out),
        _ => Err(Invalid),
    }
}

fn literal(character: char) -> String {
    if character.is_ascii_alphanumeric() { character.into() } else { format!(r"\x{{{:x}}}", character as u32) }
}

impl<'a> Translator<'a> {
    fn has(&self, flag: char) -> bool {
        self.flags.contains(flag)
    }

    fn emit(&mut self, text: &str) {
        self.out.pattern.push_str(text);
    }

    fn eat(&mut self, prefix: &str) -> bool {
        self.rest.strip_prefix(prefix).map(|rest| self.rest = rest).is_some()
    }

    fn next(&mut self) -> Result<char, Refusal> {
        let character = self.rest.chars().next().ok_or(Invalid)?;
        self.rest = &self.rest[character.len_utf8()..];
        Ok(character)
    }

    fn until(&mut self, end: char) -> Result<&'a str, Refusal> {
        let (inside, rest) = self.rest.split_once(end).ok_or(Unsupported)?;
        self.rest = rest;
        Ok(inside)
    }

    fn alternatives(&mut self) -> Result<Part, Refusal> {
        let mut whole = Part { consumes: true, ..Part::default() };
        loop {
            let mut consumes = false;
            while !self.rest.is_empty() && !self.rest.starts_with(['|', ')']) {
                let term = self.term()?;
                consumes |= term.consumes;
                whole.has_options |= term.has_options;
                whole.weight = whole.weight.saturating_add(term.weight);
            }
            whole.consumes &= consumes;
            if !self.eat("|") {
                return Ok(whole);
            }
            self.emit("|");
            whole.has_options = true;
        }
    }

    fn quantifier(&mut self) -> Option<(usize, Option<usize>)> {
        let bounds = match self.rest.bytes().next()? {
            b'*' => (0, None),
            b'+' => (1, None),
            b'?' => (0, Some(1)),
            b'{' => {
                let length = self.rest[1..].bytes().take_while(|byte| byte.is_ascii_digit() || *byte == b',').count();
                let (inside, rest) = (&self.rest[1..=length], self.rest[1 + length..].strip_prefix('}')?);
                let (least, most) = inside.split_once(',').unwrap_or((inside, inside));
                let bounds = (least.parse().ok()?, if most.is_empty() { None } else { Some(most.parse().ok()?) });
                self.rest = rest;
                return Some(bounds);
            }
            _ => return None,
        };
        self.rest = &self.rest[1..];
        Some(bounds)
    }

    fn term(&mut self) -> Result<Part, Refusal> {
        if self.quantifier().is_some() {
            return Err(Invalid);
        }
        let is_capture = self.rest.starts_with('(') && !self.rest.starts_with("(?:");
        let first_inner = self.out.groups.len() + usize::from(is_capture);
        let atom = self.atom()?;
        let Some((least, most)) = self.quantifier() else { return Ok(atom) };
        if most.is_some_and(|most| most < least) {
            return Err(Invalid);
        }
        // Engines disagree about a turn that matches nothing.
        self.is_unsupported |= !atom.consumes || most == Some(0);
        let lazy = if self.eat("?") { "?" } else { "" };
        self.emit(&format!("{{{least},{}}}{lazy}", most.map(|most| most.to_string()).unwrap_or_default()));
        if most != Some(1) && atom.has_options {
            self.out.groups.iter_mut().skip(first_inner).for_each(|group| group.may_be_stale = true);
        }
        let weight = atom.weight.saturating_mul(most.unwrap_or(least).max(1));
        Ok(Part { consumes: least > 0, has_options: atom.has_options || least == 0, weight })
    }

    fn assertion(&mut self, pattern: &str) -> Result<Part, Refusal> {
        self.emit(pattern);
        Ok(Part { weight: 1, ..Part::default() })
    }

    fn atom(&mut self) -> Result<Part, Refusal> {
        let item = match self.next()? {
            '(' => return self.group(),
            '[' => return self.class(),
            '^' if self.has('m') => return self.assertion(&format!("(?<![^{LINE_END}])")),
            '$' if self.has('m') => return self.assertion(&format!("(?![^{LINE_END}])")),
            '^' => return self.assertion(r"\A"),
            '$' => return self.assertion(r"\z"),
            '.' => {
                self.out.splits_pairs = true;
                Item::Set(if self.has('s') { EVERYTHING.into() } else { format!("[^{LINE_END}]") })
            }
            '\\' if self.eat("b") => {
                return self.assertion(&format!("(?:(?<=[{WORD}])(?![{WORD}])|(?<![{WORD}])(?=[{WORD}]))"));
            }
            '\\' if self.eat("B") => {
                return self.assertion(&format!("(?:(?<=[{WORD}])(?=[{WORD}])|(?<![{WORD}])(?![{WORD}]))"));
            }
            '\\' if self.rest.starts_with(|next| matches!(next, '1'..='9' | 'k')) => return self.back_reference(),
            '\\' => self.escape()?,
            '{' | '}' | ']' if self.has('u') => return Err(Invalid),
            character => Item::Character(character),
        };
        let set = self.spell(item)?;
        self.emit(&format!("[{set}]"));
        Ok(ONE_CHARACTER)
    }

    fn group(&mut self) -> Result<Part, Refusal> {
        let opener = ["?:", "?=", "?!", "?<=", "?<!"].into_iter().find(|opener| self.eat(opener));
        if opener.is_none() {
            let name = self.eat("?<").then(|| self.until('>')).transpose()?;
            let is_odd = |name: &str| {
                !name.starts_with(|first: char| !first.is_ascii_digit())
                    || !name
                        .chars()
                        .all(|character| character.is_ascii_alphanumeric() || matches!(character, '_' | '$'))
                    || self.group_named(name).is_some()
            };
            if name.is_some_and(is_odd) || self.rest.starts_with('?') {
                return Err(Unsupported);
            }
            self.out.groups.push(Group { name: name.map(str::to_owned), may_be_stale: false });
        }
        if self.depth == DEEPEST_GROUP {
            return Err(Unsupported);
        }
        self.emit(&format!("({}", opener.unwrap_or_default()));
        self.depth += 1;
        let inner = self.alternatives()?;
        self.depth -= 1;
        self.emit(")");
        let consumes = inner.consumes && matches!(opener, None | Some("?:"));
        if self.eat(")") { Ok(Part { consumes, ..inner }) } else { Err(Invalid) }
    }

    fn group_named(&self, name: &str) -> Option<usize> {
        self.out.groups.iter().position(|group| group.name.as_deref() == Some(name))
    }

    fn back_reference(&mut self) -> Result<Part, Refusal> {
        let number = if self.eat("k<") {
            self.until('>').map(|name| self.group_named(name))?.map(|index| index + 1)
        } else {
            let (digits, rest) = self.rest.split_at(self.rest.bytes().take_while(u8::is_ascii_digit).count());
            self.rest = rest;
            digits.parse().ok()
        };
        self.last_reference = self.last_reference.max(number.unwrap_or(0));
        let number = number.filter(|&number| number <= self.out.groups.len() && !self.has('i')).unwrap_or(0);
        self.is_unsupported |= number == 0;
        // In JavaScript a group that took no part matches the empty text. A repeated reference is taken to consume.
        self.emit(&format!(r"(?:(?({number})\k<{number}>|))"));
        Ok(Part { consumes: self.rest.starts_with(['*', '+', '{']), ..ONE_CHARACTER })
    }

    fn class(&mut self) -> Result<Part, Refusal> {
        let (negated, mut set) = (self.eat("^"), String::new());
        self.out.splits_pairs |= negated;
        while !self.eat("]") {
            let first = self.class_item()?;
            if self.rest.starts_with("-]") || !self.eat("-") {
                set += &self.spell(first)?;
                continue;
            }
            match (first, self.class_item()?) {
                (Item::Character(low), Item::Character(high)) => set += &self.range(low, high)?,
                _ if self.has('u') => return Err(Invalid),
                (first, second) => set += &[self.spell(first)?, literal('-'), self.spell(second)?].concat(),
            }
        }
        let (negated, set) = if set.is_empty() { (!negated, EVERYTHING) } else { (negated, &*set) };
        self.emit(&format!("[{}{set}]", if negated { "^" } else { "" }));
        Ok(ONE_CHARACTER)
    }

    fn class_item(&mut self) -> Result<Item, Refusal> {
        match self.next()? {
            '\\' if self.eat("b") => Ok(Item::Character('\u{8}')),
            '\\' => self.escape(),
            character => Ok(Item::Character(character)),
        }
    }

    fn spell(&mut self, item: Item) -> Result<String, Refusal> {
        match item {
            Item::Character(character) => self.range(character, character),
            Item::Set(set) => Ok(set),
        }
    }

    /// The inside of a class for these characters, in both cases where case is ignored.
    fn range(&mut self, low: char, high: char) -> Result<String, Refusal> {
        if low > high {
            return Err(Invalid);
        }
        self.out.splits_pairs |= low < '\u{e000}' && high >= '\u{e000}';
        let mut set = format!("{}-{}", literal(low), literal(high));
        for character in (low..=high).take_while(|_| self.has('i')) {
            if character.is_ascii_alphabetic() {
                set.push(char::from(character as u8 ^ 0x20));
            } else if character.is_lowercase() || character.is_uppercase() || character as u32 > low as u32 + 256 {
                self.is_unsupported = true;
                break;
            }
        }
        Ok(set)
    }

    fn code(&mut self, digits: usize) -> Result<char, Refusal> {
        let (code, rest) =
            self.rest.split_at_checked(digits).filter(|parts| !parts.0.starts_with('+')).ok_or(Unsupported)?;
        self.rest = rest;
        u32::from_str_radix(code, 16).ok().and_then(char::from_u32).ok_or(Unsupported)
    }

    fn escape(&mut self) -> Result<Item, Refusal> {
        let letter = self.next()?;
        let set =
            [('d', DIGIT), ('w', WORD), ('s', SPACE)].into_iter().find(|set| set.0 == letter.to_ascii_lowercase());
        if let Some((lower, set)) = set {
            self.out.splits_pairs |= letter != lower;
            return Ok(Item::Set(if letter == lower { set.into() } else { format!("[^{set}]") }));
        }
        Ok(Item::Character(match letter {
            'n' => '\n',
            'r' => '\r',
            't' => '\t',
            'v' => '\u{b}',
            'f' => '\u{c}',
            '0' if !self.rest.starts_with(|next: char| next.is_ascii_digit()) => '\0',
            'x' => self.code(2)?,
            'u' if self.has('u') && self.eat("{") => {
                let character = self.code(self.rest.find('}').ok_or(Invalid)?)?;
                self.next().map(|_| character)?
            }
            'u' => self.code(4)?,
            _ if letter.is_ascii_alphanumeric() => return Err(Unsupported),
            _ if self.has('u') && !r"^$\.*+?()[]{}|/-".contains(letter) => return Err(Invalid),
            _ => letter,
        }))
    }
}
