//! What the text of the file shows where its values are unknown.

use crate::VueVersion;
use crate::host::browser::words;
use crate::machine::{Call, Completion, Value, Vm};

const SIGNS_OF_TWO: [&str; 9] = [
    "new Vue(",
    "import Vue ",
    "Vue.extend(",
    "Vue.component(",
    "beforeDestroy",
    "destroyed(",
    ".$set(",
    "vue@2",
    ".sync=",
];
const SIGNS_OF_THREE: [&str; 9] =
    ["createApp", " setup>", " setup ", "defineComponent", "nmount", "emits:", "ref(", "reactive(", "vue@3"];

/// `$vueVersion()` is 2 or 3, or undefined if neither the options nor the file says.
pub fn version(vm: &mut Vm, _: &Call) -> Completion {
    let shows = |signs: &[&str]| signs.iter().any(|sign| vm.request.text.contains(sign));
    Ok(match vm.request.options.vue {
        Some(VueVersion::Two) => 2.0.into(),
        Some(VueVersion::Three) => 3.0.into(),
        None if shows(&SIGNS_OF_TWO) && !shows(&["createApp"]) => 2.0.into(),
        None if shows(&SIGNS_OF_THREE) => 3.0.into(),
        None => Value::Undefined,
    })
}

fn running_source<'v>(vm: &'v Vm) -> &'v str {
    vm.user_place().map_or("", |place| vm.program.source(place.unit, place.span))
}

/// `$isCounting()`: whether the running write is `++` or `--`, which changes even an unknown value.
pub fn is_counting(vm: &mut Vm, _: &Call) -> Completion {
    Ok(is_counting_source(running_source(vm)).into())
}

fn is_counting_source(source: &str) -> bool {
    ["++", "--"].iter().any(|sign| source.starts_with(sign) || source.ends_with(sign))
}

/// `$mayChangeWhatItReads()` is false where the source shows that the running read is only for the value.
pub fn may_change_what_it_reads(vm: &mut Vm, _: &Call) -> Completion {
    let Some(place) = vm.user_place() else { return Ok(true.into()) };
    let after = vm.request.text.get(place.span.end as usize..).unwrap_or_default().trim_start_matches(' ');
    let is_operand = after.starts_with(['+', '-', '*', '<', '>', '=', '!', '}']) || after.starts_with(".length");
    let is_printed = || {
        let mut sites = vm.program.units[place.unit as usize].code.sites.iter();
        sites.any(|site| site.prints && site.span.contains(place.span))
    };
    Ok((!is_operand && !is_counting_source(running_source(vm)) && !is_printed()).into())
}

/// `$watchedName()` is the last name in the running call's first argument, or else empty.
pub fn watched_name(vm: &mut Vm, _: &Call) -> Completion {
    let source = running_source(vm).split_once("watch(").and_then(|(_, arguments)| arguments.split(',').next());
    let name = words(source.unwrap_or_default()).filter(|&word| word != "value").last().unwrap_or_default().to_owned();
    Ok(vm.string(&name))
}

/// `$writtenName()` is `count` while `count.value` or `this.count` is being written.
pub fn written_name(vm: &mut Vm, _: &Call) -> Completion {
    let target = running_source(vm).split('=').next().unwrap_or_default();
    let name = match words(target).collect::<Vec<_>>()[..] {
        ["this", name] | [name, "value"] => name.to_owned(),
        _ => return Ok(Value::Undefined),
    };
    Ok(vm.string(&name))
}
