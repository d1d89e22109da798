from .base import Classifier as Classifier
from .candidate import CandidateModel as CandidateModel
from .classic.baselines import (
    Logistic as Logistic,
    NearestNeighbours as NearestNeighbours,
    RadialSVM as RadialSVM,
)
from .classic.pls_da import PLSDA as PLSDA
from .classic.svm import LinearSVM as LinearSVM
from .defaults import VALIDATION_SHARE as VALIDATION_SHARE
from .ensemble.auto import Auto as Auto
from .errors import ModelError as ModelError
from .hybrid.estimator import FixedANN as FixedANN, HybridANN as HybridANN
from .lookup import create as create, entries as entries, find as find, imported as imported
from .networks.cnn import ConvNet as ConvNet
from .networks.gcn import GraphNet as GraphNet
from .photographs.backbone import (
    BACKBONES as BACKBONES,
    DEFAULT_BACKBONE as DEFAULT_BACKBONE,
    Backbone as Backbone,
)
from .photographs.pnd_net import PNDNet as PNDNet
from .photographs.pretrained import extractor as extractor
from .photographs.views import crop_side as crop_side
from .plug_in_file import (
    MODULE_PREFIX as MODULE_PREFIX,
    SOURCES_RUN as SOURCES_RUN,
    Sources as Sources,
    imported_names as imported_names,
    is_installed as is_installed,
    recording as recording,
    unchanged as unchanged,
    with_file_moved as with_file_moved,
)
from .preprocessing import (
    MSC as MSC,
    SNV as SNV,
    Absorbance as Absorbance,
    BandRange as BandRange,
    Binning as Binning,
    Log as Log,
    Normalise as Normalise,
    SavitzkyGolay as SavitzkyGolay,
    Step as Step,
    WaveletDetrend as WaveletDetrend,
    Whiten as Whiten,
)
from .preprocessing.chain import (
    CHAINS as CHAINS,
    STEPS as STEPS,
    fit_chain as fit_chain,
    parse_chain as parse_chain,
)
from .preprocessing.step import segments as segments
from .registry import (
    BUILT_IN as BUILT_IN,
    PRESETS as PRESETS,
    Entry as Entry,
    Input as Input,
)
from .spaces import Space as Space
from .splits import (
    group_table as group_table,
    inner_folds as inner_folds,
    stratified_group_split as stratified_group_split,
    subsample as subsample,
)
from .stored_names import STORED_NAMES as STORED_NAMES
from .tuning.tuned import Tuned as Tuned, tuned as tuned
