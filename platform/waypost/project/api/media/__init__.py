"""Resources of the media business."""
