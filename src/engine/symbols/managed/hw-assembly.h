/* Reads a .NET or Mono assembly: what it is, and its types and methods as C# writes them.
 *
 * It never changes once it is open, so any thread may use it. Names are the file's bytes: they may
 * not be UTF-8. */
#pragma once

#include "engine/symbols/common/hw-image.h"
#include "engine/symbols/managed/hw-metadata.h"
#include "engine/symbols/managed/hw-pe.h"

typedef enum {
  HW_ASSEMBLY_FOR_ANY,       /* .NET Standard, or it does not say */
  HW_ASSEMBLY_FOR_DOTNET,    /* .NET Core, and .NET 5 and later */
  HW_ASSEMBLY_FOR_FRAMEWORK, /* .NET Framework, which Mono runs */
} HwAssemblyTarget;

typedef struct {
  char *name;          /* "System.Linq"; empty for a module that is not an assembly */
  char *mvid;          /* as hw_format_guid() writes it */
  guint32 entry_point; /* a token, or 0 for a library */
  HwAssemblyTarget target;
  gboolean is_ready_to_run;

  /* For the other readers in this folder. */
  HwImage *image;
  HwPe pe;
  HwMetadata metadata;
} HwAssembly;

/* What the compiler made a method for. */
typedef enum {
  HW_METHOD_WHOLE,          /* it is in the source as it stands */
  HW_METHOD_STATE_MACHINE,  /* the body of an async method or an iterator */
  HW_METHOD_LAMBDA,         /* async or not */
  HW_METHOD_LOCAL_FUNCTION, /* async or not */
} HwMethodPart;

/* A state machine or a lambda has the name and signature of the method that it was written in. A
 * local function has that method's name, a dot and its own. */
typedef struct {
  char *name;       /* "Shop.Cart<T>.Add<U>", "Shop.Cart<T>.Count.get", "Shop.Money.operator +" */
  char *signature;  /* "static bool Shop.Cart<T>.Add<U>(List<U> items, out int count)" */
  char *parameters; /* "(List<U>, out int)" */
  char *lambda;     /* as in HwFunction, or NULL */
  HwMethodPart part;
} HwMethodName;

/* Reads @fd, or @path if @fd is -1. No descriptor stays open. A file that is no assembly gives
 * HW_ERROR_UNKNOWN_FORMAT, and a broken one HW_ERROR_DAMAGED. */
HwAssembly *hw_assembly_open (const char *path, int fd, GError **error);
/* Takes @image, which may be NULL to give NULL. An error's message gives the cause alone. */
HwAssembly *hw_assembly_new (HwImage *image, GError **error);
void hw_assembly_free (HwAssembly *self);

/* Returns the next method after @token that has a body, or 0. Start with 0. */
guint32 hw_assembly_next_method (const HwAssembly *self, guint32 token);

/* Fills @method for a MethodDef token. Free its contents with hw_method_name_clear(). */
gboolean hw_assembly_name_method (const HwAssembly *self, guint32 token, HwMethodName *method,
                                  GError **error);
void hw_method_name_clear (HwMethodName *method);

/* Whether the method only carries on a call that another has begun, as the parts of an async
 * method or an iterator do. */
gboolean hw_assembly_method_continues (const HwAssembly *self, guint32 token);

/* Stands for a type argument in code that several types share. */
#define HW_SHARED_ARGUMENT "shared"

/* Returns a new "T = A, U = B", which is empty unless the method or its type is generic.
 * @arguments are the type's and then the method's. Those of the type may be left out. */
char *hw_assembly_name_instance (const HwAssembly *self, guint32 token,
                                 const char *const *arguments);

/* Returns the new name of a TypeDef or TypeRef token, such as "Shop.Cart<T>.Line". @arguments, if
 * not NULL, take the place of the type parameters, in order. */
char *hw_assembly_name_type (const HwAssembly *self, guint32 token, const char *const *arguments,
                             GError **error);

/* Returns the 32 digits of a GUID's usual text, without dashes, from its 16 bytes in memory. */
char *hw_format_guid (const guint8 *bytes);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HwAssembly, hw_assembly_free)
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (HwMethodName, hw_method_name_clear)
