# A position-independent executable that needs nothing from the node but its kernel.
target_include_directories(tortie_dependencies SYSTEM INTERFACE "${TORTIE_STATIC_PREFIX}/include")
target_compile_definitions(tortie_dependencies INTERFACE CURL_STATICLIB FMT_HEADER_ONLY=1 _FORTIFY_SOURCE=2)
target_compile_options(tortie_dependencies INTERFACE -fPIE -ffunction-sections -fdata-sections)

# Optimised for size, GCC copies even one byte with "rep movsb", which is slow to start.
if(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64" AND CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  target_compile_options(tortie_dependencies INTERFACE -mstringop-strategy=libcall)
endif()

# Every byte of a long list passes through these folders, so they alone are optimised for speed.
foreach(folder IN ITEMS base datastore)
  set_source_files_properties("${PROJECT_BINARY_DIR}/CMakeFiles/tortie_core.dir/Unity/unity_${folder}_cxx.cxx"
                              PROPERTIES COMPILE_OPTIONS -O2)
endforeach()

foreach(library IN ITEMS curl ssl crypto cares yaml re2)
  target_link_libraries(tortie_dependencies INTERFACE "${TORTIE_STATIC_PREFIX}/lib/lib${library}.a")
endforeach()

add_library(tortie_no_plugins STATIC cmake/no_plugins.cpp)
target_compile_options(tortie_no_plugins PRIVATE -fPIE)
target_link_libraries(tortie_dependencies INTERFACE tortie_no_plugins Threads::Threads)
foreach(function IN ITEMS dlopen getaddrinfo gethostbyname getservbyname getservbyname_r getservbyport_r)
  target_link_options(tortie_dependencies INTERFACE "LINKER:--wrap=${function}")
endforeach()

target_link_options(tortie_dependencies INTERFACE "-B${TORTIE_STATIC_PREFIX}/lib")  # where glibc is

# glibc warns about each function that would load the node's libraries, so a new use of one fails the link.
target_link_options(tortie_dependencies INTERFACE -static-pie -s LINKER:--gc-sections,--fatal-warnings)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
  include(CheckLinkerFlag)
  check_linker_flag(CXX "LINKER:--fatal-warnings,-z,pack-relative-relocs" TORTIE_PACKS_RELOCATIONS)
  if(TORTIE_PACKS_RELOCATIONS)
    target_link_options(tortie_dependencies INTERFACE LINKER:-z,pack-relative-relocs)
  endif()
endif()
