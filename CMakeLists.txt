cmake_minimum_required(VERSION 3.18)
project(tortie VERSION 1.1.0 LANGUAGES CXX)

option(TORTIE_WERROR "Treat compiler warnings as errors" OFF)
option(TORTIE_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
set(TORTIE_OUTPUT_DIR "${PROJECT_SOURCE_DIR}/library" CACHE PATH "Where the modules go")

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
  set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG" CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wno-missing-field-initializers
                    -fstack-protector-strong)
add_compile_definitions(_GLIBCXX_ASSERTIONS JSON_USE_IMPLICIT_CONVERSIONS=0)
add_link_options(LINKER:-z,relro,-z,now)
if(TORTIE_WERROR)
  add_compile_options(-Werror)
endif()
if(TORTIE_SANITIZE)
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all)
  add_link_options(-fsanitize=address,undefined)
  # Keep the instrumented executable away from the one that Ansible runs.
  set(TORTIE_OUTPUT_DIR "${PROJECT_BINARY_DIR}/library")
endif()

include(cmake/dependencies.cmake)

# Each top folder is one translation unit: nlohmann_json costs seconds for every one.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS module_src/*.cpp)
list(REMOVE_ITEM sources "${PROJECT_SOURCE_DIR}/module_src/main.cpp")
foreach(source IN LISTS sources)
  string(REGEX REPLACE ".*/module_src/([^/]+)/.*" "\\1" folder "${source}")
  set_source_files_properties("${source}" PROPERTIES UNITY_GROUP "${folder}")
endforeach()
add_library(tortie_core STATIC ${sources})
set_target_properties(tortie_core PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
target_include_directories(tortie_core PUBLIC module_src)
target_compile_definitions(tortie_core PUBLIC TORTIE_VERSION="${PROJECT_VERSION}")
target_link_libraries(tortie_core PUBLIC tortie_dependencies)

add_executable(tortie module_src/main.cpp)
target_link_libraries(tortie PRIVATE tortie_core)
set_target_properties(tortie PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${TORTIE_OUTPUT_DIR}")

# A module is a link to the one executable, named after its source file.
file(GLOB modules CONFIGURE_DEPENDS module_src/modules/calico_*.cpp)
foreach(source IN LISTS modules)
  get_filename_component(module "${source}" NAME_WE)
  add_custom_command(TARGET tortie POST_BUILD
    COMMAND "${CMAKE_COMMAND}" -E create_symlink tortie "${TORTIE_OUTPUT_DIR}/${module}" VERBATIM)
endforeach()

find_package(doctest QUIET)
file(GLOB_RECURSE units CONFIGURE_DEPENDS tests/unit/*_test.cpp)
if(doctest_FOUND AND units)
  add_executable(unit_tests EXCLUDE_FROM_ALL tests/unit/main.cpp ${units})
  set_target_properties(unit_tests PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 10)
  set_source_files_properties(tests/unit/main.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
  # The tests' own code gains nothing from the optimiser, and takes minutes with it.
  target_compile_options(unit_tests PRIVATE -O0)
  target_include_directories(unit_tests PRIVATE tests/unit)
  target_compile_definitions(unit_tests PRIVATE TORTIE_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
  target_link_libraries(unit_tests PRIVATE tortie_core doctest::doctest)
endif()

include(cmake/fuzz.cmake)
