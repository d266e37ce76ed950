find_package(GTest REQUIRED)
include(GoogleTest)

set(test_files ${WARPLINE_LIB_DIR}/tests)

add_library(warpline_test_support STATIC support/Sandbox.cpp support/Traces.cpp)
target_link_libraries(warpline_test_support PUBLIC warpline_launcher)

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
    gtest_discover_tests(${name}-tests DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60
        PROPERTIES LABELS ${name} ${arg_PROPERTIES})
endfunction()

if(WARPLINE_HAVE_NVCC)
    foreach(program annotated child endings graph occupancy threads timing)
        warpline_cuda_program(${program} programs/${program}.cu ${test_files})
    endforeach()
    warpline_cuda_program(threads-per-thread programs/threads.cu ${test_files} --default-stream=per-thread)
    warpline_cuda_program(threads-shared programs/threads.cu ${test_files}
        --cudart=shared -Xlinker=-rpath,${CUDAToolkit_LIBRARY_DIR})
    warpline_cuda_program(driver programs/driver.cu ${test_files} -L${CUDAToolkit_LIBRARY_DIR}/stubs -lcuda)
    configure_file(programs/train.py ${test_files}/train.py COPYONLY)
    warpline_tests(gpu SOURCES gpu/RecordingTest.cpp PROPERTIES RESOURCE_LOCK gpu)
endif()
