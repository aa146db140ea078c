/* MILC includes this beside <quda_milc_interface.h>, which declares all that latforge serves. */
#ifndef LATFORGE_QUDA_H
#define LATFORGE_QUDA_H

#include "quda_milc_interface.h"

#endif
