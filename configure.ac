AC_PREREQ([2.69])
AC_INIT([magitap], [0.1.0])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_SRCDIR([src/json/scan.c])
AC_CONFIG_HEADERS([config.h])
dnl GNU make is required: the lists of embedded files come from wildcards.
AM_INIT_AUTOMAKE([1.15 foreign subdir-objects tar-ustar -Wall -Wno-portability])
AM_SILENT_RULES([yes])

AC_PROG_CC
AC_USE_SYSTEM_EXTENSIONS
AC_SYS_LARGEFILE
: "${ARFLAGS=cr}"
AC_SUBST([ARFLAGS])
AM_PROG_AR
AC_PROG_RANLIB

PKG_CHECK_MODULES([DEPS], [libzstd >= 1.4.0 libpcre2-8 >= 10.34 jansson >= 2.11])

AC_ARG_ENABLE([http],
  [AS_HELP_STRING([--enable-http], [build the HTTP proxy (default: if its libraries are found)])])
have_http=no
AS_IF([test "$enable_http" != no],
  [PKG_CHECK_MODULES([HTTP], [libcurl >= 7.84 libmicrohttpd >= 0.9.75 zlib libbrotlidec],
    [have_http=yes],
    [AS_IF([test "$enable_http" = yes], [AC_MSG_ERROR([$HTTP_PKG_ERRORS])],
      [AC_MSG_WARN([magitap will not record HTTP: $HTTP_PKG_ERRORS])])])])
AM_CONDITIONAL([HAVE_HTTP], [test $have_http = yes])

PKG_CHECK_MODULES([CMOCKA], [cmocka], [], [AC_MSG_NOTICE([make check needs cmocka])])
AC_CHECK_PROGS([PYTEST], [pytest-3 pytest], [pytest])
AC_SEARCH_LIBS([pthread_create], [pthread])
AC_SEARCH_LIBS([floor], [m])
AC_CHECK_HEADERS([sys/prctl.h sys/random.h])
AC_CHECK_FUNCS([getentropy renameat2])

# Besides the warnings: on x86, GCC would clear each item and record with `rep stos`, which takes
# several times as long to start as memset takes to finish.
CHECK_CFLAGS=
for flag in -Wall -Wextra -Wshadow -Wformat=2 -Wstrict-prototypes -Wmissing-prototypes \
    -Wwrite-strings -Wvla -Wundef -Wpointer-arith -Wno-missing-field-initializers \
    -mstringop-strategy=libcall; do
  saved_CFLAGS=$CFLAGS
  CFLAGS="$CFLAGS -Werror $flag"
  AC_COMPILE_IFELSE([AC_LANG_SOURCE([[int probe;]])], [CHECK_CFLAGS="$CHECK_CFLAGS $flag"])
  CFLAGS=$saved_CFLAGS
done

AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [treat compiler warnings as errors])])
AS_IF([test "$enable_werror" = yes], [CHECK_CFLAGS="$CHECK_CFLAGS -Werror"])

AC_ARG_ENABLE([sanitizers],
  [AS_HELP_STRING([--enable-sanitizers=LIST], [build with -fsanitize=LIST (address,undefined)])])
AS_CASE([$enable_sanitizers], [yes], [enable_sanitizers=address,undefined], [no], [enable_sanitizers=])
AS_IF([test -n "$enable_sanitizers"],
  [CHECK_CFLAGS="$CHECK_CFLAGS -fsanitize=$enable_sanitizers -fno-sanitize-recover=all -fno-omit-frame-pointer"])
AC_SUBST([SANITIZERS], [$enable_sanitizers])
AC_SUBST([CHECK_CFLAGS])

AC_ARG_ENABLE([simd], [AS_HELP_STRING([--disable-simd], [scan JSON with portable code only])])
AS_IF([test "$enable_simd" = no],
  [AC_DEFINE([PORTABLE_SCAN], [1], [Define to scan JSON without vector instructions.])])

AC_CONFIG_FILES([Makefile])
AC_OUTPUT
