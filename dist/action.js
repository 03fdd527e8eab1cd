import './chunks/action.RFS2GZJ3.cjs';
