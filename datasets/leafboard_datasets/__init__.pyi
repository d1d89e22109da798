from .builtin.catalogue import BUILT_IN as BUILT_IN
from .columns.gaps import fill_rows as fill_rows
from .columns.units.runs import consecutive_runs as consecutive_runs
from .core.arrays import (
    Floats as Floats,
    Ints as Ints,
    Labels as Labels,
    Mask as Mask,
    Numbers as Numbers,
)
from .core.bands import is_numbered as is_numbered
from .core.cache import cache_folder as cache_folder
from .core.dataset import Dataset as Dataset, naturally_sorted as naturally_sorted
from .core.declarations import Option as Option, declared as declared, with_options as with_options
from .core.errors import DataError as DataError, LeafboardError as LeafboardError
from .core.limits import MAX_BYTES as MAX_BYTES, MAX_CELLS as MAX_CELLS
from .core.options import (
    File as File,
    ReadingOptions as ReadingOptions,
    SourceOptions as SourceOptions,
)
from .core.resampling import resampled as resampled
from .core.wording import (
    counted as counted,
    listed as listed,
    quoted as quoted,
    suggestion as suggestion,
)
from .loading import load as load
from .readers.cubes.strips import Strips as Strips
from .readers.label_file import (
    label_file as label_file,
    with_label_file_moved as with_label_file_moved,
)
from .readers.photographs.photo import Photo as Photo, white_level as white_level
from .unlabelled import NewRows as NewRows, open_unlabelled as open_unlabelled
