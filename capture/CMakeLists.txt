add_library(warpline_capture_settings STATIC CaptureSettings.cpp)
target_link_libraries(warpline_capture_settings PUBLIC warpline_core)

add_subdirectory(launcher)
if(WARPLINE_HAVE_CUPTI)
    add_subdirectory(collector)
endif()
