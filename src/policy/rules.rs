//! The parts that the rules of `CLSHIM_ERROR_MAP` and `CLSHIM_FAIL` are written in.

use clshim_format::schema::Family;
use clshim_settings::{Rules, nearest};

use crate::api::{FUNCTION_COUNT, Function, SCHEMA, cl};
use crate::call::Watch;
use crate::host::say;
use crate::observe::matching;

/// The functions that a rule is for.
pub struct Functions(&'static [bool; FUNCTION_COUNT]);

impl Functions {
    #[inline(always)]
    pub fn has(&self, function: Function) -> bool {
        self.0[function.index()]
    }
}

/// One rule as it was typed. Each reader gives `None` once it has said what is wrong.
pub struct Term {
    setting: &'static str,
    pub text: &'static str,
    watch: Watch,
}

pub fn parse_all<Rule>(
    setting: &'static str,
    rules: &'static Rules,
    watch: Watch,
    parse: fn(&Term) -> Option<Rule>,
) -> Vec<Rule> {
    let terms = rules.0.iter().map(|text| Term {
        setting,
        text,
        watch,
    });
    terms.filter_map(|term| parse(&term)).collect()
}

/// The trimmed text before `mark`, and that after it if it is there.
#[inline(never)]
pub fn split(text: &str, mark: u8) -> (&str, Option<&str>) {
    let at = text.bytes().position(|byte| byte == mark);
    let parts = at.and_then(|at| Some((text.get(..at)?, text.get(at + 1..)?)));
    match parts {
        Some((before, after)) => (before.trim_ascii(), Some(after.trim_ascii())),
        None => (text, None),
    }
}

impl Term {
    #[inline(never)]
    pub fn refuse(&self, problem: &[&str]) {
        let (setting, text, problem) = (self.setting, self.text, problem.concat());
        say!("{setting}: {text:?} is ignored: {problem}");
    }

    /// Those that match the glob and `is_fit`. The stage watches them from now on.
    #[inline(never)]
    pub fn functions(&self, glob: &str, is_fit: fn(Function) -> bool) -> Option<Functions> {
        let (matches, chosen) = (
            matching(self.setting, glob),
            Box::leak(Box::new([false; _])),
        );
        for &function in matches.iter().filter(|function| is_fit(**function)) {
            chosen[function.index()] = true;
            self.watch.set(function, true);
        }
        let is_any = chosen.contains(&true);
        if !is_any && !matches.is_empty() {
            self.refuse(&["the function has no error to return"]);
        }
        is_any.then_some(Functions(chosen))
    }

    /// A number, or a name with or without `CL_`.
    #[inline(never)]
    pub fn code(&self, text: &str) -> Option<i32> {
        let number = text.strip_prefix('-').unwrap_or(text).parse::<u32>();
        match (number, text.starts_with('-')) {
            (Ok(0), _) => return Some(cl::CL_SUCCESS),
            (Ok(number @ ..=0x8000_0000), true) => return Some(number.wrapping_neg() as i32),
            (Ok(_), false) => {
                self.refuse(&["error codes are negative; did you mean -", text, "?"]);
                return None;
            }
            _ => {}
        }
        let name = text.to_ascii_uppercase();
        let name = name.strip_prefix("CL_").unwrap_or(&name);
        let codes = SCHEMA.constants_of(Family::ERRORS);
        let found = codes.iter().find(|code| SCHEMA.name(code.name) == name);
        if found.is_none() {
            let nearest = nearest(name, &mut codes.iter().map(|code| SCHEMA.name(code.name)));
            self.refuse(&["there is no such code; did you mean CL_", nearest, "?"]);
        }
        Some(found?.value as i32)
    }

    /// A [`code`](Self::code) that is not success.
    pub fn error(&self, text: &str) -> Option<i32> {
        let code = self.code(text)?;
        if code == cl::CL_SUCCESS {
            self.refuse(&["CL_SUCCESS is not an error"]);
        }
        Some(code).filter(|code| *code != cl::CL_SUCCESS)
    }
}
