#pragma once

#include "hitd/operations.h"
