include!("../generator/main.rs");
