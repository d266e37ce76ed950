# Lists `{number, "name"},` for each enumerator of a toolkit header that matches `pattern`. The runtime's own
# cudaGetErrorName is out of reach in a target that links cudart statically.
function(warpline_result_names header pattern output)
    find_file(path ${header} HINTS ${CUDAToolkit_INCLUDE_DIRS} NO_CACHE REQUIRED)
    set(enumerator "^ *(${pattern}) *= *([0-9]+)")
    file(STRINGS ${path} lines REGEX ${enumerator})
    set(entries "")
    foreach(line IN LISTS lines)
        if(line MATCHES ${enumerator})
            string(APPEND entries "{${CMAKE_MATCH_2}, \"${CMAKE_MATCH_1}\"},\n")
        endif()
    endforeach()
    file(CONFIGURE OUTPUT ${output} CONTENT "${entries}")
endfunction()
warpline_result_names(driver_types.h "cudaSuccess|cudaError[A-Za-z0-9]+" RuntimeResults.inc)
warpline_result_names(cuda.h "CUDA_SUCCESS|CUDA_ERROR_[A-Z0-9_]+" DriverResults.inc)

add_library(warpline_decoding STATIC
    BufferPool.cpp CallLog.cpp CallNames.cpp CallTable.cpp GraphWatcher.cpp RangeLog.cpp RangeTrigger.cpp RecordClock.cpp
    RecordDecoder.cpp Records.cpp ThisProcess.cpp
    communication/CollectiveLog.cpp communication/NcclWatcher.cpp)
target_include_directories(warpline_decoding PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(warpline_decoding PUBLIC warpline_journal warpline_cuda_headers)

warpline_injected(warpline-collector exports.map
    CallWatcher.cpp Collector.cpp Cupti.cpp DirectiveEntryPoints.cpp DirectiveLog.cpp
    Endings.cpp EntryPoints.cpp ExitNotifier.cpp Gatekeeper.cpp Imports.cpp
    NativeStack.cpp PythonStack.cpp Samplers.cpp Snapshots.cpp Subscription.cpp SubscriptionCallbacks.cpp
    communication/MpiLibrary.cpp communication/MpiWatcher.cpp
    operators/HookLoader.cpp operators/ModuleNames.cpp operators/OperatorLog.cpp operators/OperatorStacks.cpp
    operators/OperatorWatcher.cpp)
# These are compiled where they are used, against the user's PyTorch.
foreach(file build-hooks Hooks.cpp Hooks.h)
    configure_file(../pytorch/${file} ${WARPLINE_LIB_DIR}/pytorch/${file} COPYONLY)
endforeach()
target_link_libraries(warpline-collector PRIVATE warpline_decoding warpline_chip warpline_stacks)
target_sources(warpline-collector PRIVATE $<IF:$<BOOL:${WARPLINE_HAVE_COUNTERS}>,SampleSource.cpp,NoSampleSource.cpp>)
