# Builds QCustomPlot from the folder SOURCE, under the name that Debian's package of it has.
cmake_minimum_required(VERSION 3.25)
project(QCustomPlotQt6 LANGUAGES CXX)
find_package(Qt6 REQUIRED COMPONENTS Widgets PrintSupport)

add_library(QCustomPlotQt6 SHARED ${SOURCE}/qcustomplot.cpp ${SOURCE}/qcustomplot.h)
set_target_properties(QCustomPlotQt6 PROPERTIES AUTOMOC ON PUBLIC_HEADER ${SOURCE}/qcustomplot.h)
target_compile_definitions(QCustomPlotQt6 PRIVATE QCUSTOMPLOT_COMPILE_LIBRARY)
target_compile_options(QCustomPlotQt6 PRIVATE -O2 -w)
target_link_libraries(QCustomPlotQt6 PRIVATE Qt6::Widgets Qt6::PrintSupport)
install(TARGETS QCustomPlotQt6 EXPORT exported LIBRARY DESTINATION lib PUBLIC_HEADER DESTINATION include INCLUDES DESTINATION include)
install(EXPORT exported DESTINATION lib/cmake/QCustomPlotQt6 NAMESPACE QCustomPlotQt6:: FILE QCustomPlotQt6Config.cmake)
