add_library(warpline_core STATIC
    analysis/Comparison.cpp
    analysis/Details.cpp
    analysis/EventList.cpp
    analysis/EventTable.cpp
    analysis/GpuDetails.cpp
    analysis/Histogram.cpp
    analysis/Incidents.cpp
    analysis/Occupancy.cpp
    analysis/Rows.cpp
    analysis/Scope.cpp
    analysis/ShortNames.cpp
    analysis/Summary.cpp
    analysis/TotalsTables.cpp
    export/ChromeJson.cpp
    export/Conversion.cpp
    export/Escaping.cpp
    export/Json.cpp
    export/Report.cpp
    export/Sqlite.cpp
    export/TableWriter.cpp
    export/nvprof/NvprofReport.cpp
    export/nvprof/NvprofSummary.cpp
    export/nvprof/NvprofTable.cpp
    export/nvprof/NvprofTrace.cpp
    export/nvprof/NvprofUnifiedMemory.cpp
    import/CallbackNames.cpp
    import/Database.cpp
    import/Foreign.cpp
    import/Import.cpp
    import/Inflating.cpp
    import/JsonScanner.cpp
    import/Kineto.cpp
    import/Merging.cpp
    import/Nsight.cpp
    import/Nvprof.cpp
    import/NvprofHardware.cpp
    import/NvprofMetrics.cpp
    import/NvvpSession.cpp
    import/OpenTrace.cpp
    import/Salvage.cpp
    import/Translator.cpp
    model/CallRole.cpp
    model/CallStack.cpp
    model/Catalog.cpp
    model/CommandLine.cpp
    model/CuptiValues.cpp
    model/Installation.cpp
    model/Names.cpp
    model/PlotRequest.cpp
    model/Time.cpp
    model/Track.cpp
    model/Units.cpp
    store/Columns.cpp
    store/Compaction.cpp
    store/Compression.cpp
    store/DerivedViews.cpp
    store/Dictionary.cpp
    store/EventCursor.cpp
    store/File.cpp
    store/Frame.cpp
    store/JournalFolder.cpp
    store/JournalReader.cpp
    store/JournalWriter.cpp
    store/LiveTrace.cpp
    store/OutputFile.cpp
    store/Overview.cpp
    store/Queries.cpp
    store/RangeJoiner.cpp
    store/Segment.cpp
    store/Trace.cpp
    store/TraceBuilder.cpp
    store/TraceParts.cpp
    store/TraceReader.cpp
    store/TraceWriter.cpp
    store/TrackWriter.cpp
    store/Worker.cpp)
target_include_directories(warpline_core PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(warpline_core PUBLIC fmt::fmt Threads::Threads PRIVATE PkgConfig::zstd PkgConfig::sqlite ZLIB::ZLIB)
# xxHash is compiled in, so that the collector needs no library in the target's process.
target_include_directories(warpline_core SYSTEM PRIVATE ${xxhash_INCLUDE_DIRS})
target_compile_definitions(warpline_core PRIVATE XXH_INLINE_ALL)
set_source_files_properties(model/Installation.cpp PROPERTIES COMPILE_DEFINITIONS WARPLINE_VERSION="${PROJECT_VERSION}")
# Their loops over whole columns gain much from being vectorised.
set_source_files_properties(store/Columns.cpp store/Segment.cpp PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O3>)
