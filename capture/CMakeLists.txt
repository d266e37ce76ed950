add_library(warpline_capture_settings STATIC CaptureSettings.cpp LibraryFolders.cpp OpenCupti.cpp ReplayPlan.cpp)
target_link_libraries(warpline_capture_settings PUBLIC warpline_journal PRIVATE ${CMAKE_DL_LIBS})

add_library(warpline_own_fmt OBJECT OwnFmt.cpp)
target_link_libraries(warpline_own_fmt PRIVATE fmt::fmt)

# warpline_injected(NAME EXPORTS SOURCE...) builds a library for a stranger's process: it brings its own C++ runtime,
# shows only the symbols that the file EXPORTS lists, binds none late in a signal handler, and is never unloaded.
function(warpline_injected name exports)
    add_library(${name} MODULE ${ARGN} $<TARGET_OBJECTS:warpline_own_fmt>)
    target_link_libraries(${name} PRIVATE warpline_capture_settings ${CMAKE_DL_LIBS})
    target_link_options(${name} PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/${exports} LINKER:-z,nodelete
        LINKER:-z,now)
    if(NOT WARPLINE_SANITIZERS)
        target_link_options(${name} PRIVATE -static-libstdc++ -static-libgcc LINKER:-z,defs)
    endif()
    set_target_properties(${name} PROPERTIES
        LIBRARY_OUTPUT_DIRECTORY ${WARPLINE_LIB_DIR}
        LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/${exports}
        SKIP_BUILD_RPATH ON)
endfunction()

add_subdirectory(chip)
add_subdirectory(stacks)
add_subdirectory(sampler)
add_subdirectory(launcher)
if(WARPLINE_HAVE_CUPTI)
    add_subdirectory(collector)
endif()
if(WARPLINE_HAVE_COUNTERS)
    add_subdirectory(replay)
endif()
