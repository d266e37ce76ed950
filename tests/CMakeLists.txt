find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)
include(GoogleTest)

set(test_files ${WARPLINE_LIB_DIR}/tests)

add_library(warpline_test_support STATIC support/Samples.cpp support/Sandbox.cpp support/SshServer.cpp support/Traces.cpp)
target_link_libraries(warpline_test_support PUBLIC warpline_launcher PRIVATE PkgConfig::sqlite)
add_subdirectory(fuzz)

# warpline_tests(NAME SOURCES ... [LIBRARIES ...] [PROPERTIES ...]) builds bin/NAME-tests, and labels its tests NAME.
# It stands beside the programs because it finds them as they find each other.
function(warpline_tests name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES;PROPERTIES")
    add_executable(${name}-tests ${arg_SOURCES})
    target_link_libraries(${name}-tests PRIVATE warpline_test_support GTest::gmock GTest::gtest_main ${arg_LIBRARIES})
    target_compile_definitions(${name}-tests PRIVATE WARPLINE_FIXTURES="${CMAKE_CURRENT_SOURCE_DIR}/fixtures")
    target_compile_options(${name}-tests PRIVATE -O0) # Optimising the test macros takes longer than running them.
    set_target_properties(${name}-tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${WARPLINE_BIN_DIR})
    add_dependencies(${name}-tests warpline)
    gtest_discover_tests(${name}-tests DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 TEST_PREFIX ${name}.
        PROPERTIES LABELS ${name} ${arg_PROPERTIES})
endfunction()

warpline_tests(core
    SOURCES core/FilesTest.cpp core/ImportTest.cpp core/RandomTraces.cpp core/ReportTest.cpp core/StoreTest.cpp
        core/FindingsTest.cpp core/GapsTest.cpp core/KernelTest.cpp core/SearchTest.cpp core/SeveralTracesTest.cpp
        core/BandwidthTest.cpp core/SizeTableTest.cpp core/SweepTest.cpp core/TrafficTest.cpp core/TextTest.cpp
        core/HostileFilesTest.cpp core/PassesTest.cpp core/StacksAndArgumentsTest.cpp core/StepsTest.cpp
        core/AdviceTest.cpp core/HostTest.cpp core/OperatorsTest.cpp core/PathTest.cpp core/GraphsTest.cpp
        core/RanksTest.cpp core/RankFindingsTest.cpp
        core/KernelFaultsTest.cpp core/OtherFilesTest.cpp core/LongRunsTest.cpp
    LIBRARIES nlohmann_json::nlohmann_json rapidcheck)
target_compile_definitions(core-tests PRIVATE WARPLINE_DEMANGLES_LONG_NAMES=$<BOOL:${WARPLINE_LIBIBERTY}>)
warpline_tests(mutation SOURCES fuzz/MutationTest.cpp LIBRARIES warpline_fuzzing)
warpline_tests(capture SOURCES capture/LauncherTest.cpp capture/LibrarySearchTest.cpp capture/CodeJoiningTest.cpp)
warpline_tests(cli SOURCES app/CommandLineTest.cpp app/ConvertTest.cpp app/InstallingTest.cpp app/NvprofTest.cpp
        app/ChangesTest.cpp app/OtherHostTest.cpp app/SampleTracesTest.cpp
    LIBRARIES nlohmann_json::nlohmann_json PkgConfig::sqlite)
set_source_files_properties(app/InstallingTest.cpp PROPERTIES
    COMPILE_DEFINITIONS "WARPLINE_CMAKE=\"${CMAKE_COMMAND}\";WARPLINE_BUILD=\"${PROJECT_BINARY_DIR}\"")
set(WARPLINE_SAMPLE_TRACES "" CACHE PATH "A folder of other tools' traces, with expected.json and damaged/")
target_compile_definitions(cli-tests PRIVATE WARPLINE_SAMPLE_TRACES="${WARPLINE_SAMPLE_TRACES}")

foreach(name fixtures samples)
    add_test(NAME golden.${name} COMMAND python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/golden/golden_test.py
        $<TARGET_FILE:warpline> $<IF:$<STREQUAL:${name},fixtures>,fixtures,${WARPLINE_SAMPLE_TRACES}/>)
    set_tests_properties(golden.${name} PROPERTIES SKIP_RETURN_CODE 77 LABELS golden)
endforeach()
add_test(NAME browser.TheHtmlReportWorks COMMAND python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/browser/report_test.py $<TARGET_FILE:warpline>)
set_tests_properties(browser.TheHtmlReportWorks PROPERTIES SKIP_RETURN_CODE 77 LABELS browser)
add_test(NAME casebook.ItsRecordingsGetTheirAnswers COMMAND python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/casebook/casebook.py
    check ${CMAKE_CURRENT_SOURCE_DIR}/casebook/recordings $<TARGET_FILE:warpline>)
add_test(NAME casebook.ItsJobsGetTheirAnswers COMMAND python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/casebook/jobs.py
    check ${CMAKE_CURRENT_SOURCE_DIR}/casebook/recordings $<TARGET_FILE:warpline>)
add_test(NAME casebook.ItsKernelsGetTheirAnswers COMMAND python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/casebook/kernels.py
    check ${CMAKE_CURRENT_SOURCE_DIR}/casebook/recordings/kernels $<TARGET_FILE:warpline>)
set_tests_properties(casebook.ItsRecordingsGetTheirAnswers casebook.ItsJobsGetTheirAnswers casebook.ItsKernelsGetTheirAnswers
    PROPERTIES LABELS casebook)
add_test(NAME operators.GpuTimesEqualThoseOfAnIndependentScript COMMAND python3 -B
    ${CMAKE_CURRENT_SOURCE_DIR}/pytorch/kineto_figures.py $<TARGET_FILE:warpline> ${WARPLINE_SAMPLE_TRACES}/kineto)
set_tests_properties(operators.GpuTimesEqualThoseOfAnIndependentScript PROPERTIES SKIP_RETURN_CODE 77 LABELS golden)
add_test(NAME ranks.ExposedTimesEqualThoseOfAnIndependentScript COMMAND python3 -B
    ${CMAKE_CURRENT_SOURCE_DIR}/pytorch/exposed_figures.py $<TARGET_FILE:warpline> ${WARPLINE_SAMPLE_TRACES}/nvprof/..)
add_test(NAME ranks.ClockOffsetsPlantedInRealTracesComeBack COMMAND python3 -B
    ${CMAKE_CURRENT_SOURCE_DIR}/pytorch/planted_clocks.py $<TARGET_FILE:warpline>
    ${WARPLINE_SAMPLE_TRACES}/nsys/2026.2_mfu_before.sqlite ${WARPLINE_SAMPLE_TRACES}/nsys/2026.2_mfu_after.sqlite)
set_tests_properties(ranks.ExposedTimesEqualThoseOfAnIndependentScript ranks.ClockOffsetsPlantedInRealTracesComeBack
    PROPERTIES SKIP_RETURN_CODE 77 LABELS golden)
add_test(NAME layers.AHeaderOfAHigherLayerFailsTheBuild COMMAND ${CMAKE_COMMAND} -DFOLDER=${PROJECT_SOURCE_DIR}/core
    -DLAYERS=base,model,protocol,remote,journal,query,store,derive,import,analysis,present,export
    -P ${PROJECT_SOURCE_DIR}/cmake/CheckLayers.cmake)
set_tests_properties(layers.AHeaderOfAHigherLayerFailsTheBuild PROPERTIES
    PASS_REGULAR_EXPRESSION "core/query/Queries.h uses a layer above" LABELS core)

add_executable(store-benchmark benchmarks/StoreBenchmark.cpp)
target_link_libraries(store-benchmark PRIVATE warpline_test_support)
add_executable(job-benchmark benchmarks/JobBenchmark.cpp)
target_link_libraries(job-benchmark PRIVATE warpline_test_support)
set_target_properties(store-benchmark job-benchmark PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${WARPLINE_BIN_DIR})

if(WARPLINE_HAVE_QT)
    find_package(Qt6 REQUIRED COMPONENTS Test)
    warpline_tests(window
        SOURCES app/AnalysisWindowTest.cpp app/ExploringTest.cpp app/SweepWindowTest.cpp app/WindowTest.cpp core/RandomTraces.cpp
            app/RanksWindowTest.cpp app/OtherHostWindowTest.cpp app/OverviewTest.cpp
            widgets/PanelsTest.cpp widgets/PixelsTest.cpp widgets/QtMain.cpp widgets/RemoteTest.cpp widgets/TimelineTest.cpp
        LIBRARIES warpline_window Qt6::Test rapidcheck)
    add_dependencies(window-tests warpline-gui)
    add_subdirectory(remote)
    add_executable(window-benchmark benchmarks/WindowBenchmark.cpp)
    target_link_libraries(window-benchmark PRIVATE warpline_window warpline_test_support Qt6::Test)
    set_target_properties(window-benchmark PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${WARPLINE_BIN_DIR})
endif()

if(WARPLINE_HAVE_CUPTI)
    add_subdirectory(standin)
    target_sources(core-tests PRIVATE core/OccupancyTest.cpp)
    target_link_libraries(core-tests PRIVATE warpline_cuda_headers)
    target_sources(capture-tests PRIVATE capture/CallSitesTest.cpp capture/CallsTest.cpp capture/CollectorTest.cpp
        capture/GraphWatcherTest.cpp capture/HostSamplingTest.cpp capture/NcclWatcherTest.cpp
        capture/OtherMachinesTest.cpp capture/PartsOfRunsTest.cpp capture/RecordDecoderTest.cpp capture/SurvivalTest.cpp
        capture/TriggersTest.cpp)
    target_link_libraries(capture-tests PRIVATE warpline_decoding)
    if(TARGET standin-ranks)
        target_sources(capture-tests PRIVATE capture/MpiTest.cpp)
        target_compile_definitions(capture-tests PRIVATE WARPLINE_MPIEXEC="${WARPLINE_MPIEXEC}")
    endif()
endif()

if(WARPLINE_HAVE_COUNTERS)
    target_sources(capture-tests PRIVATE capture/AnalyzingTest.cpp capture/HostApiTest.cpp capture/MetricNamesTest.cpp
        capture/SamplingTest.cpp capture/SweepingTest.cpp)
endif()

if(WARPLINE_HAVE_NVCC)
    foreach(program annotated branches child copies endings gated graph launches limits loop_node nodes occupancy pauses
            remedies sizes survivor threads timing traffic triggered)
        warpline_cuda_program(${program} programs/${program}.cu ${test_files})
    endforeach()
    warpline_cuda_program(threads-per-thread programs/threads.cu ${test_files} --default-stream=per-thread)
    warpline_cuda_program(threads-shared programs/threads.cu ${test_files}
        --cudart=shared -Xlinker=-rpath,${CUDAToolkit_LIBRARY_DIR})
    foreach(program contexts driver)
        warpline_cuda_program(${program} programs/${program}.cu ${test_files} -L${CUDAToolkit_LIBRARY_DIR}/stubs -lcuda)
    endforeach()
    warpline_cuda_program(gaps programs/gaps.cu ${test_files} -g -L${CUDAToolkit_LIBRARY_DIR}/stubs -lcuda)
    foreach(script compiled frameworks item train train_step)
        configure_file(programs/${script}.py ${test_files}/${script}.py COPYONLY)
    endforeach()
    if(TARGET CUDA::cublas AND TARGET CUDA::curand)
        add_test(NAME casebook.ItsProgramsCompile COMMAND python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/casebook/casebook.py
            build ${CMAKE_CURRENT_BINARY_DIR}/casebook)
        add_test(NAME casebook.ItsKernelsCompile COMMAND python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/casebook/kernels.py
            build ${CMAKE_CURRENT_BINARY_DIR}/casebook)
        set_tests_properties(casebook.ItsProgramsCompile casebook.ItsKernelsCompile PROPERTIES LABELS casebook
            ENVIRONMENT_MODIFICATION PATH=path_list_prepend:${CUDAToolkit_BIN_DIR})
    endif()
    warpline_tests(gpu
        SOURCES capture/SurvivalTest.cpp gpu/AnalysisTest.cpp gpu/BandwidthTest.cpp gpu/GraphsTest.cpp gpu/IdleTest.cpp
            gpu/JobsTest.cpp gpu/RecordingTest.cpp gpu/ReleasesTest.cpp gpu/TriggersTest.cpp
        PROPERTIES RESOURCE_LOCK gpu)
    target_compile_definitions(gpu-tests PRIVATE WARPLINE_ON_GPU)

    add_library(disguise MODULE gpu/Disguise.cpp)
    set_target_properties(disguise PROPERTIES CXX_VISIBILITY_PRESET default LIBRARY_OUTPUT_DIRECTORY ${test_files})

    add_library(minimal-subscriber MODULE benchmarks/MinimalSubscriber.cpp)
    target_link_libraries(minimal-subscriber PRIVATE warpline_decoding warpline_capture_settings)
    set_target_properties(minimal-subscriber PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${test_files})
    configure_file(benchmarks/cost_benchmark.py ${test_files}/cost_benchmark.py COPYONLY)
    configure_file(benchmarks/sampling_benchmark.py ${test_files}/sampling_benchmark.py COPYONLY)
    configure_file(benchmarks/operators_benchmark.py ${test_files}/operators_benchmark.py COPYONLY)
    configure_file(benchmarks/flight_benchmark.py ${test_files}/flight_benchmark.py COPYONLY)
    configure_file(benchmarks/long_run_benchmark.py ${test_files}/long_run_benchmark.py COPYONLY)
endif()
