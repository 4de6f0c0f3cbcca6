qrcuda_library(chart SOURCES chart.cpp contours.cpp scale.cpp svg.cpp LINK qrcuda_support)
