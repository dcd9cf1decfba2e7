// All that a suite needs. Include it from a .cu file.
#pragma once

#include <gpubench/case_templates.hpp>
#include <gpubench/error.hpp>
#include <gpubench/library.hpp>
#include <gpubench/registration.hpp>
#include <gpubench/type_axes.hpp>
