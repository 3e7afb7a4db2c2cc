//! The `-XX` flags that Bromo honours. After a change here, `UPDATE_DOCS=1 cargo test flags` rewrites `docs/flags.md`.

use super::Mode;
use super::value::FlagValue;

/// One row of the table, with its type erased.
pub(super) struct Declaration {
    pub name: &'static str,
    pub section: &'static str,
    pub kind: &'static str,
    pub help: &'static str,
    /// The allowed values in words, where the type allows more.
    pub range: Option<&'static str>,
    pub show: fn(&Flags) -> Option<String>,
    /// Fails on text that is not an allowed value.
    pub set: fn(&mut Flags, &str) -> Option<()>,
}

impl Declaration {
    pub fn is_switch(&self) -> bool {
        self.kind == bool::KIND
    }
}

macro_rules! flag_table {
    ($($section:literal {$(
        $(#[doc = $help:literal])+
        $name:ident => $field:ident: $type:ty = $default:expr $(, $low:literal to $high:literal)?;
    )*})*) => {
        /// The value of every option.
        #[derive(Clone, Debug, PartialEq)]
        pub struct Flags {
            /// `-Xmixed`, `-Xint` or `-Xcomp`.
            pub mode: Mode,
            /// `--enable-preview`.
            pub enable_preview: bool,
            /// False after `-Xshare:off`.
            pub uses_caches: bool,
            /// What follows each `-Xlog:`, in order. `-verbose` and `-Xloggc` are translated into this form.
            pub log_specifications: Vec<String>,
            /// Those of every `CompileCommand` and `CompileCommandFile`.
            pub compile_commands: Vec<super::CompileCommand>,
            $($($(#[doc = $help])+ pub $field: $type,)*)*
        }

        impl Default for Flags {
            fn default() -> Self {
                Self {
                    mode: Mode::default(),
                    enable_preview: false,
                    uses_caches: true,
                    log_specifications: Vec::new(),
                    compile_commands: Vec::new(),
                    $($($field: $default,)*)*
                }
            }
        }

        pub(super) static HONOURED: &[Declaration] = &[$($(Declaration {
            name: stringify!($name),
            section: $section,
            kind: <$type>::KIND,
            help: concat!($($help),+).trim_ascii(),
            range: flag_table!(@range $($low $high)?),
            show: |flags| flags.$field.show(),
            set: |flags, text| {
                let value = <$type as FlagValue>::parse(text)?;
                $(($low..=$high).contains(&value).then_some(())?;)?
                flags.$field = value;
                Some(())
            },
        },)*)*];
    };
    (@range) => { None };
    (@range $low:literal $high:literal) => { Some(concat!($low, " to ", $high)) };
}

flag_table! {
    "Heap" {
        /// Size of the heap at start. Unset, it is `InitialRAMPercentage` of memory.
        InitialHeapSize => initial_heap_size: Option<usize> = None;
        /// Largest size of the heap. Unset, it is `MaxRAMPercentage` of memory.
        MaxHeapSize => max_heap_size: Option<usize> = None;
        /// Size of the young generation at start.
        NewSize => new_size: Option<usize> = None;
        /// Largest size of the young generation.
        MaxNewSize => max_new_size: Option<usize> = None;
        /// Size of the old generation as a multiple of the young one.
        NewRatio => new_ratio: u32 = 2, 1 to 1000000;
        /// Size of Eden as a multiple of one survivor space.
        SurvivorRatio => survivor_ratio: u32 = 8, 1 to 1000000;
        /// The memory that the percentages refer to. Unset, it is the machine's or the container's.
        MaxRAM => max_ram: Option<usize> = None;
        /// Largest size of the heap, in percent of memory.
        MaxRAMPercentage => max_ram_percentage: f64 = 25.0, 0.0 to 100.0;
        /// Size of the heap at start, in percent of memory.
        InitialRAMPercentage => initial_ram_percentage: f64 = 1.5625, 0.0 to 100.0;
        /// The heap grows when a full collection leaves less than this percentage free.
        MinHeapFreeRatio => min_heap_free_ratio: u32 = 40, 0 to 100;
        /// The heap shrinks when a full collection leaves more than this percentage free.
        MaxHeapFreeRatio => max_heap_free_ratio: u32 = 70, 0 to 100;
        /// Give each thread its own allocation buffer in Eden.
        UseTLAB => use_tlab: bool = true;
    }
    "Collector" {
        /// Collect on one thread: Serial and Serial Old.
        UseSerialGC => use_serial_gc: bool = false;
        /// Copy the young generation on several threads: ParNew, with Serial Old.
        UseParNewGC => use_par_new_gc: bool = false;
        /// Collect on several threads, for throughput: Parallel Scavenge and Parallel Old.
        UseParallelGC => use_parallel_gc: bool = false;
        /// Another name for `UseParallelGC`.
        UseParallelOldGC => use_parallel_old_gc: bool = false;
        /// Mark and sweep the old generation while the program runs: CMS, with ParNew.
        UseConcMarkSweepGC => use_conc_mark_sweep_gc: bool = false;
        /// Collect regions, garbage first, in pauses of a chosen length: G1.
        UseG1GC => use_g1_gc: bool = false;
        /// Threads that work in every pause; 0 means as many as gain, up to about one for each processor.
        ParallelGCThreads => parallel_gc_threads: u32 = 0, 0 to 1024;
        /// Threads that mark while the program runs; 0 means a quarter of those of a pause.
        ConcGCThreads => conc_gc_threads: u32 = 0, 0 to 1024;
        /// The goal for the program's running time, as a multiple of the time in minor collections.
        GCTimeRatio => gc_time_ratio: Option<u32> = None;
        /// The goal for the length of a pause, which comes before `GCTimeRatio`.
        MaxGCPauseMillis => max_gc_pause_millis: Option<u32> = None;
        /// Size Eden toward those two goals.
        UseAdaptiveSizePolicy => use_adaptive_size_policy: bool = true;
        /// CMS starts a cycle when this percentage of the old generation is in use; -1 lets it judge by the last cycle.
        CMSInitiatingOccupancyFraction => cms_initiating_occupancy_fraction: f64 = -1.0, -1.0 to 100.0;
        /// The size of G1's regions, a power of two from 1 MB to 32 MB. Unset, it makes about 2,048 of them.
        G1HeapRegionSize => g1_heap_region_size: Option<usize> = None;
        /// G1 starts its first concurrent cycle when old regions take this percentage of the heap.
        InitiatingHeapOccupancyPercent => initiating_heap_occupancy_percent: u32 = 45, 0 to 100;
        /// G1 starts later cycles as late as the earlier ones allow, rather than at that percentage of `-Xmx`.
        G1UseAdaptiveIHOP => g1_use_adaptive_ihop: bool = true;
        /// The largest percentage of the heap that G1 gives to Eden.
        G1MaxNewSizePercent => g1_max_new_size_percent: u32 = 60, 0 to 100;
        /// The percentage of the heap that G1 keeps free, so that evacuation does not fail.
        G1ReservePercent => g1_reserve_percent: u32 = 10, 0 to 50;
        /// Mixed collections take only regions of which less than this percentage is live.
        G1MixedGCLiveThresholdPercent => g1_mixed_gc_live_threshold_percent: u32 = 85, 0 to 100;
        /// The garbage that mixed collections may leave in the fullest regions, in percent of the heap.
        G1HeapWastePercent => g1_heap_waste_percent: u32 = 5, 0 to 100;
        /// The age at which a survivor is promoted at the latest; 16 means never.
        MaxTenuringThreshold => max_tenuring_threshold: u32 = 15, 0 to 16;
        /// Promote earlier when survivors fill more than this percentage of a survivor space.
        TargetSurvivorRatio => target_survivor_ratio: u32 = 50, 0 to 100;
        /// Allocate objects of at least this size in the old generation; 0 means none.
        PretenureSizeThreshold => pretenure_size_threshold: usize = 0;
        /// Risk a minor collection when average promotion fits. Off, the worst case must fit.
        HandlePromotionFailure => handle_promotion_failure: bool = true;
        /// Milliseconds that an unused soft reference lives for each free megabyte of heap.
        SoftRefLRUPolicyMSPerMB => soft_ref_lru_policy_ms_per_mb: u32 = 1000;
        /// Make `System.gc()` do nothing.
        DisableExplicitGC => disable_explicit_gc: bool = false;
        /// Exit with status 3 at the first `OutOfMemoryError` of the heap or metaspace.
        ExitOnOutOfMemoryError => exit_on_out_of_memory_error: bool = false;
    }
    "Other memory" {
        /// Stack size of a thread, in kilobytes; 0 means the default.
        ThreadStackSize => thread_stack_kilobytes: u32 = 1024, 0 to 1048576;
        /// Size of class metadata that first starts a collection to unload classes.
        MetaspaceSize => metaspace_size: Option<usize> = None;
        /// Largest size of class metadata. Unset, there is no limit.
        MaxMetaspaceSize => max_metaspace_size: Option<usize> = None;
        /// Unload the classes of loaders that are unreachable.
        ClassUnloading => class_unloading: bool = true;
        /// Size of the code cache.
        ReservedCodeCacheSize => reserved_code_cache_size: usize = 240 << 20;
        /// Largest total size of direct buffers. Unset, it is the largest size of the heap.
        MaxDirectMemorySize => max_direct_memory_size: Option<usize> = None;
    }
    "Compiler" {
        /// The highest tier: 0 interprets only, and 1 to 3 stop at templates.
        TieredStopAtLevel => tiered_stop_at_level: u32 = 4, 0 to 4;
        /// Calls after which a method is compiled.
        CompileThreshold => compile_threshold: u32 = Flags::USUAL_COMPILE_THRESHOLD;
        /// Loop iterations after which a method is compiled.
        BackEdgeThreshold => back_edge_threshold: u32 = 2000;
        /// Enter compiled code in the middle of a running loop.
        UseOnStackReplacement => use_on_stack_replacement: bool = true;
        /// Compile small callees into their callers.
        Inline => inline: bool = true;
        /// Largest method that is inlined, in bytes of bytecode.
        MaxInlineSize => max_inline_size: u32 = 35;
        /// `exclude`, `compileonly`, `inline`, `dontinline`, `blackhole`, `print` or `TraceBytecodes`, then `,Class::method`. It may be repeated.
        CompileCommand => compile_command: Option<String> = None;
        /// A file of such commands, one a line.
        CompileCommandFile => compile_command_file: Option<String> = None;
    }
    "Optimiser" {
        /// Calls of level 1 code after which a method is optimised.
        Tier4InvocationThreshold => tier4_invocation_threshold: u32 = 4000;
        /// Loop iterations in level 1 code after which a method is optimised.
        Tier4BackEdgeThreshold => tier4_back_edge_threshold: u32 = 30000;
        /// Optimise on a thread of its own. Off, as with `-Xbatch`, the thread that wants the code waits for it.
        BackgroundCompilation => background_compilation: bool = true;
        /// Largest method that is inlined at a hot call, in bytes of bytecode.
        FreqInlineSize => freq_inline_size: u32 = 325;
        /// Deepest nesting of inlined calls.
        MaxInlineLevel => max_inline_level: u32 = 15;
        /// Remove repeated computations, checks and loads.
        UseValueNumbering => use_value_numbering: bool = true;
        /// Do without objects that never leave the compiled code, and without their locks.
        DoEscapeAnalysis => do_escape_analysis: bool = true;
        /// Move what doesn't change out of loops.
        UseLoopPredicate => use_loop_predicate: bool = true;
        /// Check the range of a loop's counter once, before the loop.
        RangeCheckElimination => range_check_elimination: bool = true;
        /// Most iterations, where their number is a constant, of a loop that is unrolled whole. With 0, none is unrolled at all.
        LoopUnrollLimit => loop_unroll_limit: u32 = 8;
        /// Do several iterations of simple loops at once, with AVX2.
        UseSuperWord => use_super_word: bool = true;
        /// Inline a method without a check for as long as nothing overrides it.
        UseCHA => use_cha: bool = true;
        /// Replace branches that are hard to predict by conditional moves.
        UseConditionalMoves => use_conditional_moves: bool = true;
        /// Say which calls the optimiser inlined, and why not the others.
        PrintInlining => print_inlining: bool = false;
        /// Make optimised code fall back to the interpreter often, at arbitrary places.
        DeoptimizeALot => deoptimize_a_lot: bool = false;
    }
    "Runtime" {
        /// Verify the classes of the boot class loader, and the JDK's other classes.
        BytecodeVerificationLocal => bytecode_verification_local: bool = false;
        /// Verify all other classes.
        BytecodeVerificationRemote => bytecode_verification_remote: bool = true;
        /// Honour `@Contended` only in the JDK's classes.
        RestrictContended => restrict_contended: bool = true;
        /// Show the frames of lambda classes and method handles in the stack traces of exceptions.
        ShowHiddenFrames => show_hidden_frames: bool = false;
        /// Say what was null in the message of a `NullPointerException`.
        ShowCodeDetailsInExceptionMessages => show_code_details_in_exception_messages: bool = true;
        /// Most frames in a stack trace; 0 means all.
        MaxJavaStackTraceDepth => max_java_stack_trace_depth: u32 = 1024;
        /// The number of processors that the program sees. Unset, it is those that the process may use.
        ActiveProcessorCount => active_processor_count: Option<u32> = None;
        /// Keep what runs of a program load, link and compile, for later runs.
        UseProgramCache => use_program_cache: bool = true;
        /// As `-Xrs`: SIGHUP, SIGINT and SIGTERM end the process at once, without its shutdown hooks.
        ReduceSignalUsage => reduce_signal_usage: bool = false;
        /// Skip unknown options instead of exiting.
        IgnoreUnrecognizedVMOptions => ignore_unrecognized_vm_options: bool = false;
    }
    "Monitoring" {
        /// Share counters with `jps`, `jstat` and `bromo watch`, once a run has lasted a tenth of a second.
        UsePerfData => use_perf_data: bool = true;
        /// The same as `-XX:-UsePerfData`.
        PerfDisableSharedMem => perf_disable_shared_mem: bool = false;
        /// Refuse `jcmd`, `jstack` and `jmap`.
        DisableAttachMechanism => disable_attach_mechanism: bool = false;
        /// Dump the heap at the first `OutOfMemoryError` of the heap or metaspace.
        HeapDumpOnOutOfMemoryError => heap_dump_on_out_of_memory_error: bool = false;
        /// The file or folder for that dump. Unset, it is `java_pid%p.hprof`, where `%p` is the process's number.
        HeapDumpPath => heap_dump_path: Option<String> = None;
        /// How hard to compress that dump; 0 means not at all.
        HeapDumpGzipLevel => heap_dump_gzip_level: u32 = 0, 0 to 9;
        /// At exit, write the file from which Linux `perf` takes the names of compiled methods.
        DumpPerfMapAtExit => dump_perf_map_at_exit: bool = false;
    }
    "Logs and checks" {
        /// Print the value of every flag at start.
        PrintFlagsFinal => print_flags_final: bool = false;
        /// Print a line for each compiled method.
        PrintCompilation => print_compilation: bool = false;
        /// Print machine code beside its bytecode and source lines.
        PrintAssembly => print_assembly: bool = false;
        /// Print the compiler's time and speed at exit.
        CITime => ci_time: bool = false;
        /// For `bromo bench`: sample the run, and write where its CPU time went to this file.
        CPUBreakdownFile => cpu_breakdown_file: Option<String> = None;
        /// For `bromo bench`: write which caches served the run to this file.
        CacheUseFile => cache_use_file: Option<String> = None;
        /// Sample the run, and at exit write the web page of `bromo report` to this file.
        ReportFile => report_file: Option<String> = None;
        /// Folders and jars, separated by `:`, in which the report looks for source files first.
        ReportSourcePath => report_source_path: Option<String> = None;
        /// Print each bytecode with the local variables and operand stack: in the methods that a `CompileCommand` of this name picks, or else in all but the JDK's.
        TraceBytecodes => trace_bytecodes: bool = false;
        /// Print each collection by generation, and the heap at exit, in JDK 8's format.
        PrintGCDetails => print_gc_details: bool = false;
        /// Start each of those lines with the seconds since the VM started.
        PrintGCTimeStamps => print_gc_time_stamps: bool = false;
        /// Start each of those lines with the date and time.
        PrintGCDateStamps => print_gc_date_stamps: bool = false;
        /// Print the ages of the survivors at each minor collection.
        PrintTenuringDistribution => print_tenuring_distribution: bool = false;
        /// Collect after every so many allocations; 0 means never.
        StressGC => stress_gc: u32 = 0;
        /// Check the heap before each collection.
        VerifyBeforeGC => verify_before_gc: bool = false;
        /// Check the heap after each collection.
        VerifyAfterGC => verify_after_gc: bool = false;
    }
}
