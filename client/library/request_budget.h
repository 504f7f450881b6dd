#pragma once

#include "hitd/request_budget.h"
