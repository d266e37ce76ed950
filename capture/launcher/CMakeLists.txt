add_library(warpline_launcher STATIC
    Diagnosis.cpp GroupWitness.cpp LaunchProbe.cpp Links.cpp Machine.cpp OutputName.cpp ProcessTree.cpp Recording.cpp
    SignalQueue.cpp Symbols.cpp Target.cpp
    Analyzing.cpp MetricNames.cpp Rerun.cpp SharedInput.cpp Sweeping.cpp WorkFolder.cpp)
target_link_libraries(warpline_launcher PUBLIC warpline_chip PRIVATE PkgConfig::dw ${CMAKE_DL_LIBS})
if(WARPLINE_HAVE_CUPTI)
    cmake_path(GET CUDAToolkit_BIN_DIR PARENT_PATH toolkit)
endif()
set_source_files_properties(Machine.cpp PROPERTIES COMPILE_DEFINITIONS WARPLINE_BUILD_TOOLKIT="${toolkit}")
