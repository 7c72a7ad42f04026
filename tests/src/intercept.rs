//! Lets a test binary stand between typecl and the driver.

/// Defines an OpenCL function, which the linker prefers to the loader's. In its body, `$next` is
/// the loader's.
#[macro_export]
macro_rules! intercept {
    ($name:ident($($parameter:ident: $ty:ty),*) -> $result:ty, |$next:ident| $body:expr) => {
        #[unsafe(no_mangle)]
        unsafe extern "C" fn $name($($parameter: $ty),*) -> $result {
            unsafe extern "C" {
                fn dlsym(handle: isize, name: *const std::ffi::c_char) -> *mut std::ffi::c_void;
            }
            type Next = unsafe extern "C" fn($($ty),*) -> $result;
            const RTLD_NEXT: isize = -1;
            let name = concat!(stringify!($name), "\0").as_ptr().cast();
            // SAFETY: the loader's function has this signature, and gets the caller's arguments.
            unsafe {
                let $next = std::mem::transmute::<*mut std::ffi::c_void, Next>(dlsym(RTLD_NEXT, name));
                $body
            }
        }
    };
}
