//! `HotSpotDiagnosticMXBean`: the VM's flags, none of which can be changed while it runs.

use crate::classfile::BasicType;
use crate::flags::{self, Setting, flags};
use crate::heap::layout::OBJECT_ALIGNMENT;
use crate::heap::{Handle, generations};
use crate::jdk::natives::nothing;
use crate::runtime::initialization::initialize;
use crate::runtime::{objects, strings};
use crate::thread::{Result, Thread};
use crate::{class, construct, field};

const ORIGIN: &str = "com/sun/management/VMOption$Origin";

natives! {
    "com/sun/management/internal/Flag" {
        "initialize" => nothing,
        "getInternalFlagCount" => |_: &mut Thread| Ok(settings().len() as i32),
        "getAllFlagNames" => names,
        "getFlags" => describe_flags,
    }
}

/// The honoured flags, and two fixed facts that libraries ask for to work out the sizes of objects.
fn settings() -> Vec<Setting> {
    let fact = |name, kind, value: String| Setting { name, kind, value: Some(value), is_default: true };
    let mut settings = flags::settings(flags());
    settings.push(fact("UseCompressedOops", "bool", true.to_string()));
    settings.push(fact("ObjectAlignmentInBytes", "count", OBJECT_ALIGNMENT.to_string()));
    settings
}

/// The value that the VM chose for a flag that the user left unset, or zero.
fn chosen(name: &str) -> usize {
    let sizes = &generations().sizes;
    match name {
        "InitialHeapSize" => sizes.young.initial + sizes.old.initial,
        "MaxHeapSize" => sizes.young.max + sizes.old.max,
        "NewSize" => sizes.young.initial,
        "MaxNewSize" => sizes.young.max,
        "G1HeapRegionSize" => sizes.region.unwrap_or(0),
        _ => 0,
    }
}

fn names(thread: &mut Thread) -> Result<Handle> {
    let string = class!(thread, "java/lang/String")?;
    objects::array_of(thread, string, settings(), |thread, setting| strings::from_str(thread, setting.name).map(Some))
}

/// Fills `result` with the flags of these names, or with all of them, and returns how many there are.
fn describe_flags(thread: &mut Thread, names: Option<Handle>, result: Handle) -> Result<i32> {
    let mut settings = settings();
    if let Some(names) = names.map(|names| names.get(thread)) {
        let names: Vec<String> =
            (0..names.length()).filter_map(|it| names.element(it)).map(strings::to_string).collect();
        settings.retain(|setting| names.iter().any(|name| name == setting.name));
    }
    settings.truncate(result.get(thread).length());
    for (index, setting) in settings.iter().enumerate() {
        let flag = describe(thread, setting)?;
        result.get(thread).set_element(index, Some(flag.get(thread)));
    }
    Ok(settings.len() as i32)
}

fn describe(thread: &mut Thread, setting: &Setting) -> Result<Handle> {
    let text = setting.value.clone().unwrap_or_else(|| chosen(setting.name).to_string());
    let value = match (setting.kind, text.parse::<u64>(), text.parse::<f64>()) {
        ("bool", ..) => objects::boxed(thread, BasicType::Boolean, (text == "true").into()),
        ("size" | "count", Ok(number), _) => objects::boxed(thread, BasicType::Long, number),
        ("number", _, Ok(number)) => objects::boxed(thread, BasicType::Double, number.to_bits()),
        _ => strings::from_str(thread, setting.value.as_deref().unwrap_or_default()),
    }?;
    let origins = class!(thread, ORIGIN)?;
    initialize(thread, origins)?;
    let origin = match (&setting.value, setting.is_default) {
        (None, _) => field!(ORIGIN, "ERGONOMIC"),
        (_, true) => field!(ORIGIN, "DEFAULT"),
        (_, false) => field!(ORIGIN, "VM_CREATION"),
    };
    let origin = origins.mirror().get(thread).reference(origin).map(|origin| thread.handle(origin));
    let name = strings::from_str(thread, setting.name)?;
    let descriptor = "(Ljava/lang/String;Ljava/lang/Object;ZZLcom/sun/management/VMOption$Origin;)V";
    construct!(thread, "com/sun/management/internal/Flag", descriptor, name, value, false, false, origin)
}

fn spell(setting: &Setting) -> String {
    match (setting.kind, setting.value.as_deref()) {
        ("bool", value) => format!("-XX:{}{}", if value == Some("true") { '+' } else { '-' }, setting.name),
        ("size" | "count", None) => format!("-XX:{}={}", setting.name, chosen(setting.name)),
        (_, value) => format!("-XX:{}={}", setting.name, value.unwrap_or_default()),
    }
}

/// The option that would give a flag its present value.
pub fn option_text(name: &str) -> Option<String> {
    settings().iter().find(|setting| setting.name == name).map(spell)
}

/// The options for the flags that the user or the VM has set.
pub fn changed_options() -> Vec<String> {
    settings().iter().filter(|setting| !setting.is_default || chosen(setting.name) != 0).map(spell).collect()
}
