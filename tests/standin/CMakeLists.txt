add_library(standin-driver SHARED StandIn.cpp)
target_include_directories(standin-driver PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(standin-driver PUBLIC warpline_cuda_headers PRIVATE ${CMAKE_DL_LIBS})
foreach(function ActivityConfigureUnifiedMemoryCounter ActivityEnableLatencyTimestamps
        ActivityGetNumDroppedRecords ActivitySetAttribute EnableDomain GetStreamIdEx NvtxInitialize NvtxInitialize2
        SetThreadIdType)
    target_link_options(standin-driver PRIVATE LINKER:--defsym=cupti${function}=standInSucceed)
endforeach()
set_target_properties(standin-driver PROPERTIES
    OUTPUT_NAME cuda SUFFIX .so.1 CXX_VISIBILITY_PRESET default LIBRARY_OUTPUT_DIRECTORY ${test_files}/standin)

add_executable(standin-target Target.cpp)
target_compile_options(standin-target PRIVATE -g)
target_link_libraries(standin-target PRIVATE standin-driver)
set_target_properties(standin-target PROPERTIES OUTPUT_NAME target RUNTIME_OUTPUT_DIRECTORY ${test_files}/standin)
