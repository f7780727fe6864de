"""The course's figures: one look, drawings of graphs and embeddings, and sliders."""

from course_lib.plots.drawing import draw_graph, draw_matrix, layout
from course_lib.plots.editor import edit_graph
from course_lib.plots.figures import GREY, PALETTE, explore, figure, show
from course_lib.plots.results import compare, scatter, tsne
