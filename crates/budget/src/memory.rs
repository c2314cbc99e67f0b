//! How much memory the process holds, and how much it could have.
//!
//! The process is measured as a whole, so that no allocation escapes the limit.

use std::sync::OnceLock;

#[derive(Default)]
pub struct Memory {
    /// The most that the process can hold, found when first needed.
    ceiling: OnceLock<usize>,
}

impl Memory {
    pub fn left(&self, limit: Option<usize>) -> usize {
        let Usage { resident, address_space_left } = usage();
        // A fifth of the free memory stays with the rest of the machine.
        let ceiling = *self.ceiling.get_or_init(|| resident.saturating_add(free() / 5 * 4));
        limit.unwrap_or(ceiling).min(ceiling).saturating_sub(resident).min(address_space_left)
    }
}

/// The bytes that the process holds.
pub fn resident_memory() -> usize {
    usage().resident
}

/// For a large table that is not yet touched. With small pages, filling it is a page fault every 4 KB, and nearly
/// every probe also misses the address cache.
pub fn ask_for_huge_pages<T>(_table: &[T]) {
    #[cfg(target_os = "linux")]
    {
        const HUGE_PAGE: usize = 2 << 20;
        let skipped = _table.as_ptr().addr().wrapping_neg() % HUGE_PAGE;
        let bytes = size_of_val(_table).saturating_sub(skipped) / HUGE_PAGE * HUGE_PAGE;
        if bytes > 0 {
            let pages = _table.as_ptr().wrapping_byte_add(skipped).cast_mut().cast();
            // SAFETY: the range lies inside the table, and this advice leaves its contents as they are.
            unsafe { libc::madvise(pages, bytes, libc::MADV_HUGEPAGE) };
        }
    }
}

struct Usage {
    resident: usize,
    address_space_left: usize,
}

#[cfg(not(target_arch = "wasm32"))]
fn usage() -> Usage {
    let (resident, mapped) =
        memory_stats::memory_stats().map_or((0, 0), |now| (now.physical_mem, now.virtual_mem));
    Usage { resident, address_space_left: (address_space() / 8 * 7).saturating_sub(mapped) }
}

/// The cap that `ulimit -v` sets. An allocation past it would abort the process.
#[cfg(unix)]
fn address_space() -> usize {
    rlimit::Resource::AS.get_soft().ok().and_then(|cap| cap.try_into().ok()).unwrap_or(usize::MAX)
}

#[cfg(not(any(unix, target_arch = "wasm32")))]
fn address_space() -> usize {
    usize::MAX
}

#[cfg(not(target_arch = "wasm32"))]
fn free() -> usize {
    let Ok(mut system) = sysinfo::System::new() else { return usize::MAX };
    system.refresh_memory_specifics(sysinfo::MemoryRefreshKind::nothing().with_ram());
    // A container's "free" leaves out its file cache, which the kernel gives up on demand.
    let container =
        system.cgroup_limits().map_or(u64::MAX, |limits| limits.total_memory.saturating_sub(limits.rss));
    system.available_memory().min(container).try_into().unwrap_or(usize::MAX)
}

#[cfg(target_arch = "wasm32")]
fn usage() -> Usage {
    Usage { resident: core::arch::wasm32::memory_size(0) << 16, address_space_left: usize::MAX }
}

/// Browsers give a module 2 GB or more.
#[cfg(target_arch = "wasm32")]
fn free() -> usize {
    (2_000_000_000_usize).saturating_sub(usage().resident)
}
