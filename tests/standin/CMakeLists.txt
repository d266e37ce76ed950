add_library(standin-driver SHARED StandIn.cpp)
target_include_directories(standin-driver PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(standin-driver PUBLIC warpline_cuda_headers PRIVATE ${CMAKE_DL_LIBS})
foreach(function ActivityConfigureUnifiedMemoryCounter ActivityEnableAndDump ActivityEnableLatencyTimestamps
        ActivityGetNumDroppedRecords ActivitySetAttribute EnableDomain GetStreamIdEx NvtxInitialize NvtxInitialize2
        SetThreadIdType GetDeviceId ProfilerHostGetNumOfPasses
        PmSamplingCounterDataImageInitialize PmSamplingDisable PmSamplingGetCounterAvailability PmSamplingStart PmSamplingStop
        PCSamplingDisable PCSamplingEnable PCSamplingGetData PCSamplingGetNumStallReasons PCSamplingGetStallReasons
        PCSamplingSetConfigurationAttribute PCSamplingStart PCSamplingStop ProfilerGetCounterAvailability
        ProfilerHostConfigAddMetrics ProfilerHostDeinitialize ProfilerHostGetConfigImage ProfilerHostGetConfigImageSize
        ProfilerHostGetMetricProperties ProfilerHostInitialize ProfilerInitialize RangeProfilerCounterDataImageInitialize
        RangeProfilerDecodeData RangeProfilerDisable RangeProfilerGetCounterDataSize RangeProfilerSetConfig
        RangeProfilerStart RangeProfilerStop)
    target_link_options(standin-driver PRIVATE LINKER:--defsym=cupti${function}=standInSucceed)
endforeach()
target_link_options(standin-driver PRIVATE
    LINKER:--defsym=cuCtxGetDevice=standInSucceed LINKER:--defsym=cuCtxSynchronize=standInSucceed)
if(WARPLINE_HAVE_COUNTERS)
    target_sources(standin-driver PRIVATE Counters.cpp Sampling.cpp)
endif()
set_target_properties(standin-driver PROPERTIES
    OUTPUT_NAME cuda SUFFIX .so.1 CXX_VISIBILITY_PRESET default LIBRARY_OUTPUT_DIRECTORY ${test_files}/standin)

add_executable(standin-target Target.cpp)
target_compile_options(standin-target PRIVATE -g)
target_link_libraries(standin-target PRIVATE standin-driver)
set_target_properties(standin-target PROPERTIES OUTPUT_NAME target RUNTIME_OUTPUT_DIRECTORY ${test_files}/standin)
