//! HotSpot's options that Bromo knows but doesn't honour, grouped by what happens to them.

/// What becomes of an option that isn't honoured.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Fate {
    /// It changes nothing that a correct program can observe.
    Ignored,
    /// The program runs, but the user is told what happens instead.
    Warned(&'static str),
    /// Running without it would mislead. The text names what Bromo lacks.
    Refused(&'static str),
}

pub(super) struct Group {
    pub fate: Fate,
    /// Separated by white space: the names of `-XX` flags, and the beginnings of other options.
    members: &'static str,
}

impl Group {
    pub fn members(&self) -> impl Iterator<Item = &'static str> {
        self.members.split_ascii_whitespace()
    }

    pub fn flag_names(&self) -> impl Iterator<Item = &'static str> {
        self.members().filter(|member| !member.starts_with('-'))
    }
}

/// The fate of the `-XX` flag `name`.
pub(super) fn fate_of_flag(name: &str) -> Option<Fate> {
    GROUPS.iter().find(|group| group.flag_names().any(|member| member == name)).map(|group| group.fate)
}

/// The fate of an option that isn't an `-XX` flag. A member matches alone or with a value after `:` or `=`.
pub(super) fn fate_of_option(option: &str) -> Option<Fate> {
    let name = option.split([':', '=']).next()?;
    GROUPS.iter().find(|group| group.members().any(|member| member == name)).map(|group| group.fate)
}

pub(super) static GROUPS: &[Group] = &[
    Group {
        fate: Fate::Warned("Bromo lacks that collector, and uses its default"),
        members: "UseEpsilonGC UseShenandoahGC UseZGC",
    },
    Group {
        fate: Fate::Warned("its successors are -XX:MetaspaceSize and -XX:MaxMetaspaceSize"),
        members: "MaxPermSize PermSize",
    },
    Group {
        fate: Fate::Warned("Bromo runs no command and forces no crash on an error"),
        members: "CrashOnOutOfMemoryError OnError OnOutOfMemoryError",
    },
    Group { fate: Fate::Warned("Bromo has no extra checks of JNI calls"), members: "CheckJNICalls -Xcheck" },
    Group {
        fate: Fate::Warned("Bromo's compilers take only CompileCommand"),
        members: "CompileOnly CompilerDirectivesFile",
    },
    Group { fate: Fate::Warned("Bromo always runs finalizers"), members: "--finalization" },
    Group { fate: Fate::Warned("since JDK 17 only --add-opens opens a package"), members: "--illegal-access" },
    Group { fate: Fate::Refused("agents"), members: "-agentlib -agentpath -javaagent" },
    Group { fate: Fate::Refused("the debugger"), members: "-Xrunjdwp" },
    Group {
        fate: Fate::Refused("Flight Recorder"),
        members: "FlightRecorder FlightRecorderOptions StartFlightRecording",
    },
    Group { fate: Fate::Refused("splash screens"), members: "-splash" },
    Group {
        fate: Fate::Ignored,
        members: "AdaptiveSizePolicyWeight AlwaysActAsServerClassMachine AlwaysPreTouch ArchiveClassesAtExit
            AutoBoxCacheMax AutoCreateSharedArchive BiasedLockingStartupDelay CICompilerCount
            CMSClassUnloadingEnabled CMSParallelRemarkEnabled CompactStrings
            CompressedClassSpaceSize CreateCoredumpOnCrash DebugNonSafepoints
            EliminateAllocations EliminateLocks EnableDynamicAgentLoading ErrorFile
            ExplicitGCInvokesConcurrent G1MixedGCCountTarget G1NewSizePercent G1PeriodicGCInterval
            G1RSetUpdatingPauseTimePercent InitialCodeCacheSize InitialTenuringThreshold InlineSmallCode
            MaxMetaspaceFreeRatio MinHeapSize MinMetaspaceFreeRatio MinRAMPercentage
            NativeMemoryTracking OmitStackTraceInFastThrow OptimizeStringConcat
            ParallelRefProcEnabled PreserveFramePointer ResizeTLAB
            ScavengeBeforeFullGC SegmentedCodeCache SharedArchiveFile SoftMaxHeapSize
            StringTableSize TLABSize Tier3InvocationThreshold TieredCompilation
            UnlockDiagnosticVMOptions UnlockExperimentalVMOptions UseAVX UseBiasedLocking
            UseCMSInitiatingOccupancyOnly UseCodeCacheFlushing UseCompactObjectHeaders UseCompressedClassPointers
            UseCompressedOops UseContainerSupport UseCountedLoopSafepoints UseGCOverheadLimit UseLargePages UseNUMA
            UseStringDeduplication UseTransparentHugePages ZGenerational
            -Xdebug -Xfuture -Xnoagent -Xshare -client -server",
    },
];
