warpline_layers(warpline_widget_layers . drawing x11 controls charts tables timeline panels)
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(warpline_widgets STATIC ${sources})
target_link_libraries(warpline_widgets PUBLIC warpline_core Qt6::Widgets
    PRIVATE Qt6::Svg Qt6::PrintSupport QCustomPlotQt6::QCustomPlotQt6 PkgConfig::xcb ${CMAKE_DL_LIBS})
# Qt's plug-in is to call those of x11/Uploads.cpp.
target_link_options(warpline_widgets INTERFACE LINKER:--dynamic-list=${CMAKE_CURRENT_SOURCE_DIR}/x11/exports.list)
set_target_properties(warpline_widgets PROPERTIES AUTOMOC ON)
warpline_vectorize(drawing/DrawList.cpp x11/Damage.cpp x11/Recipe.cpp x11/ServerFills.cpp)
