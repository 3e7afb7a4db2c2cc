//! The JDK's tools are Java programs. Started under a tool's name, Bromo runs that tool's main class.

#![forbid(unsafe_code)]

use std::ffi::OsString;
use std::path::Path;

use super::class_path;
use super::text::{prefixed, strip_prefix};

pub(super) struct Tool {
    name: &'static str,
    main: &'static str,
    options: &'static [&'static str],
}

const fn tool(name: &'static str, main: &'static str, options: &'static [&'static str]) -> Tool {
    Tool { name, main, options }
}

/// For tools that load the user's plug-ins, which may need any module.
const ALL_MODULES: &[&str] = &["--add-modules=ALL-DEFAULT"];

const JCONSOLE: &[&str] = &[
    "--add-modules=ALL-DEFAULT",
    "--add-opens=java.base/java.io=jdk.jconsole",
    "-Djconsole.showOutputViewer",
    "-Djdk.attach.allowAttachSelf=true",
];

const TOOLS: &[Tool] = &[
    tool("jar", "jdk.jartool/sun.tools.jar.Main", &[]),
    tool("jarsigner", "jdk.jartool/sun.security.tools.jarsigner.Main", &[]),
    tool("javac", "jdk.compiler/com.sun.tools.javac.Main", ALL_MODULES),
    tool("javadoc", "jdk.javadoc/jdk.javadoc.internal.tool.Main", ALL_MODULES),
    tool("javap", "jdk.jdeps/com.sun.tools.javap.Main", &[]),
    tool("jcmd", "jdk.jcmd/sun.tools.jcmd.JCmd", &[]),
    tool("jconsole", "jdk.jconsole/sun.tools.jconsole.JConsole", JCONSOLE),
    tool("jdb", "jdk.jdi/com.sun.tools.example.debug.tty.TTY", &[]),
    tool("jdeprscan", "jdk.jdeps/com.sun.tools.jdeprscan.Main", &[]),
    tool("jdeps", "jdk.jdeps/com.sun.tools.jdeps.Main", &[]),
    tool("jfr", "jdk.jfr/jdk.jfr.internal.tool.Main", &[]),
    tool("jhsdb", "jdk.hotspot.agent/sun.jvm.hotspot.SALauncher", &[]),
    tool("jimage", "jdk.jlink/jdk.tools.jimage.Main", &[]),
    tool("jinfo", "jdk.jcmd/sun.tools.jinfo.JInfo", &[]),
    tool("jlink", "jdk.jlink/jdk.tools.jlink.internal.Main", ALL_MODULES),
    tool("jmap", "jdk.jcmd/sun.tools.jmap.JMap", &[]),
    tool("jmod", "jdk.jlink/jdk.tools.jmod.Main", &[]),
    tool("jnativescan", "jdk.jdeps/com.sun.tools.jnativescan.Main", &[]),
    tool("jpackage", "jdk.jpackage/jdk.jpackage.main.Main", &[]),
    tool("jps", "jdk.jcmd/sun.tools.jps.Jps", &[]),
    tool("jrunscript", "java.scripting/com.sun.tools.script.shell.Main", ALL_MODULES),
    tool("jshell", "jdk.jshell/jdk.internal.jshell.tool.JShellToolProvider", &[]),
    tool("jstack", "jdk.jcmd/sun.tools.jstack.JStack", &[]),
    tool("jstat", "jdk.jcmd/sun.tools.jstat.Jstat", &[]),
    tool("jstatd", "jdk.jstatd/sun.tools.jstatd.Jstatd", &[]),
    tool("jwebserver", "jdk.httpserver/sun.net.httpserver.simpleserver.JWebServer", &[]),
    tool("keytool", "java.base/sun.security.tools.keytool.Main", &[]),
    tool("rmiregistry", "java.rmi/sun.rmi.registry.RegistryImpl", &[]),
    tool("serialver", "jdk.compiler/sun.tools.serialver.SerialVer", &[]),
];

/// The tool that `executable` is named after.
pub(super) fn find(executable: &Path) -> Option<&'static Tool> {
    let name = executable.file_name()?;
    TOOLS.iter().find(|tool| name == tool.name)
}

impl Tool {
    /// The arguments with which `java` runs this tool. `-Joption` goes to the VM, and `@files` are the tool's own.
    pub fn java_arguments(&self, arguments: Vec<OsString>) -> Vec<OsString> {
        let mut options: Vec<OsString> = self.options.iter().map(OsString::from).collect();
        options
            .extend(std::env::var_os("CLASSPATH").map(|path| prefixed("-Denv.class.path=", class_path::expand(&path))));
        let mut operands: Vec<OsString> = vec!["-m".into(), self.main.into()];
        for argument in arguments {
            if let Some(option) = strip_prefix(&argument, "-J") {
                options.push(option.to_owned());
            } else if let Some(path) = strip_prefix(&argument, "--class-path=") {
                operands.push(prefixed("--class-path=", class_path::expand(path)));
            } else if matches!(
                operands.last().and_then(|last| last.to_str()),
                Some("-cp" | "-classpath" | "--class-path")
            ) {
                operands.push(class_path::expand(&argument));
            } else {
                operands.push(argument);
            }
        }
        [options, operands].concat()
    }
}

#[cfg(test)]
mod tests {
    use super::super::text::words;
    use super::*;

    #[test]
    fn options_with_a_j_go_to_the_vm() {
        let arguments = find("/jdk/bin/javac".as_ref()).unwrap().java_arguments(words("-g -J-Xmx1g @sources"));
        assert_eq!(arguments[0], "--add-modules=ALL-DEFAULT");
        assert!(arguments.ends_with(&words("-Xmx1g -m jdk.compiler/com.sun.tools.javac.Main -g @sources")));
    }
}
