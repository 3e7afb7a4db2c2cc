//! What the library tells the VM about modules, and asks it about the boot loader's packages.

use super::class_loader::internal_name;
use crate::class;
use crate::heap::Handle;
use crate::runtime::exceptions::throw;
use crate::runtime::loading::boot_loader;
use crate::runtime::modules::{self, Audience, Declaration, module_of};
use crate::runtime::{objects, strings};
use crate::thread::{Result, Thread};

natives! {
    "java/lang/Module" {
        "defineModule0" => define,
        "addReads0" => |thread: &mut Thread, from, to: Option<Handle>| {
            module_of(thread, from).add_reads(to.map(|to| module_of(thread, to)));
            Ok(())
        },
        "addExports0" => |thread: &mut Thread, from, package, to| {
            let audience = Audience::Module(module_of(thread, to));
            export(thread, from, package, audience)
        },
        "addExportsToAll0" => |thread: &mut Thread, from, package| export(thread, from, package, Audience::All),
        "addExportsToAllUnnamed0" => |thread: &mut Thread, from, package| export(thread, from, package, Audience::AllUnnamed),
    }
    "jdk/internal/loader/BootLoader" {
        "setBootLoaderUnnamedModule0" => |thread: &mut Thread, module| {
            modules::set_object(thread, boot_loader().unnamed_module, module);
            Ok(())
        },
        "getSystemPackageNames" => package_names,
        "getSystemPackageLocation" => package_location,
    }
}

fn define(
    thread: &mut Thread,
    module: Handle,
    is_open: bool,
    version: Option<Handle>,
    location: Option<Handle>,
    packages: Option<Handle>,
) -> Result<()> {
    let [version, location] =
        [version, location].map(|text| text.map(|text| strings::to_modified_utf8(text.get(thread))));
    let names = packages
        .iter()
        .map(|array| array.get(thread))
        .flat_map(|array| (0..array.length()).map(move |index| array.element(index)));
    let packages: Option<Vec<_>> =
        names.map(|name| name.map(|name| internal_name(thread, thread.handle(name)))).collect();
    let packages = packages.ok_or_else(|| throw(thread, "java/lang/IllegalArgumentException", "Bad package name"))?;
    modules::define(thread, module, &Declaration { is_open, version, location, packages })
}

fn export(thread: &mut Thread, from: Handle, package: Handle, audience: Audience) -> Result<()> {
    let package = internal_name(thread, package);
    module_of(thread, from).add_exports(thread, &package, audience)
}

/// Only packages from which a class has been loaded count.
fn package_names(thread: &mut Thread) -> Result<Handle> {
    let loaded: Vec<_> = boot_loader().packages.iter().filter(|package| package.source.get().is_some()).collect();
    let string = class!(thread, "java/lang/String")?;
    objects::array_of(thread, string, loaded, |thread, package| {
        strings::from_modified_utf8(thread, package.name).map(Some)
    })
}

fn package_location(thread: &mut Thread, name: Handle) -> Result<Option<Handle>> {
    let package = boot_loader().packages.get(&strings::to_modified_utf8(name.get(thread)));
    let location = package
        .and_then(|package| package.source.get().map(|source| package.module().location.get().unwrap_or(source)));
    location.map(|location| strings::from_modified_utf8(thread, location)).transpose()
}
