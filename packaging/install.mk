# make install, make uninstall and make dist. See docs/install.md.

PREFIX ?= /usr/local
# Within the prefix, so that the prefix can move.
LIBDIR ?= lib
VERSION := $(shell sed -n 's/.*define LF_VERSION "\(.*\)"/\1/p' include/latforge/latforge.h)
SONAME := liblatforge.so.$(firstword $(subst ., ,$(VERSION)))
# The plain one in $(BUILD)/lib has no soname, so that programs linked with it there need no library path.
VERSIONED := $(BUILD)/install/liblatforge.so.$(VERSION)

.PHONY: install uninstall dist

all: $(VERSIONED)

$(VERSIONED): $(LIBRARY_OBJECTS) $(CHOICES) packaging/exports.map
	$(call link,-shared -Wl$(comma)-soname=$(SONAME) -Wl$(comma)--version-script=packaging/exports.map)

# The scripts read these from their environment, so a path may hold spaces and quotes.
install uninstall: export LF_PREFIX = $(DESTDIR)$(PREFIX)
install uninstall: export LF_LIBDIR = $(LIBDIR)

install: $(PROGRAM) $(LIBRARY) $(VERSIONED)
	@packaging/install.sh $(BUILD) $(VERSION) '$(strip $(OPENMP) $(LIBS))'

uninstall:
	@packaging/uninstall.sh

dist:
	@packaging/dist.sh latforge-$(VERSION) $(BUILD)
